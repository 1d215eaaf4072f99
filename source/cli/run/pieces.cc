#include "run/pieces.h"

namespace sumac::cli {
namespace {

/// Adds `piece` with the formula for `key`, if there is one.
void add(std::vector<Piece>& pieces, const Formulas& data, const std::string& key, Piece piece) {
  const auto found = data.find(key);
  if (found == data.end()) return;
  piece.formula = found->second;
  pieces.push_back(piece);
}

}  // namespace

std::vector<Piece> coefficient_pieces(const Layout& layout) {
  std::vector<Piece> pieces;
  for (const auto& [tag, data] : layout.materials) {
    add(pieces, data, "diffusivity", {{}, tag, 0, 1, 0});
    add(pieces, data, "youngs_modulus", {{}, tag, youngs_modulus, 1, 0});
    add(pieces, data, "poisson_ratio", {{}, tag, poisson_ratio, 1, -1, 0.5});
    add(pieces, data, "density", {{}, tag, density, 1, 0});
  }
  return pieces;
}

std::vector<Piece> cell_pieces(const Layout& layout) {
  std::vector<Piece> pieces;
  for (const auto& [tag, data] : layout.materials) {
    add(pieces, data, "reaction", {{}, tag});
    for (int c = 0; c < layout.n_components; ++c)
      add(pieces, data, layout.problem.key("source", c), {{}, tag, c, -1});
  }
  return pieces;
}

std::vector<Piece> face_pieces(const Layout& layout, const Patch& patch) {
  std::vector<Piece> pieces;
  add(pieces, patch.input->data, "coefficient", {});
  if (!pieces.empty()) {
    Expression& term = pieces[0].formula.expression;
    term = Expression::apply(Op::multiply, {term, Expression::of(variable_u)});
  }
  for (int c = 0; c < layout.n_components; ++c)
    add(pieces, patch.input->data, layout.problem.key("value", c), {{}, {}, c, -1});
  return pieces;
}

}  // namespace sumac::cli
