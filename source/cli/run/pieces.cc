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

FormulaSum bounded_sum(const Layout& layout, const std::string& key, double above, double below,
                       const char* demand = nullptr) {
  std::vector<Piece> pieces;
  for (const auto& [tag, data] : layout.materials)
    add(pieces, data, key, {{}, tag, 0, 1, above, below, demand});
  return {std::move(pieces), layout.materials.size()};
}

}  // namespace

FormulaSum material_sum(const Layout& layout, const std::string& key) {
  return bounded_sum(layout, key, 0, HUGE_VAL);
}

FormulaSum poisson_ratio_sum(const Layout& layout) {
  if (layout.problem.has_pressure && layout.problem.is_plane_stress)
    return bounded_sum(layout, "poisson_ratio", -0.5, std::nextafter(0.5, 1.0),
                       "above -0.5 and at most 0.5, since mixed plane stress has no positive bulk "
                       "modulus below. Plane stress does not lock, so formulation = displacement "
                       "will do there");
  if (layout.problem.has_pressure)
    return bounded_sum(layout, "poisson_ratio", -1, std::nextafter(0.5, 1.0),
                       "above -1 and at most 0.5");
  return bounded_sum(
      layout, "poisson_ratio", -1, 0.5,
      "above -1 and below 0.5. For 0.5 itself, set formulation = mixed in [equation]");
}

FormulaSum cell_sum(const Layout& layout) {
  std::vector<Piece> pieces;
  for (const auto& [tag, data] : layout.materials) {
    add(pieces, data, "reaction", {{}, tag});
    for (int c = 0; c < layout.n_components; ++c)
      add(pieces, data, layout.problem.key("source", c), {{}, tag, c, -1});
  }
  return {std::move(pieces), layout.materials.size()};
}

FormulaSum face_sum(const Layout& layout, const Patch& patch) {
  std::vector<Piece> pieces;
  add(pieces, patch.input->data, "coefficient", {});
  if (!pieces.empty()) {
    Expression& term = pieces[0].formula.expression;
    term = Expression::apply(Op::multiply, {term, Expression::of(variable_u)});
  }
  if (patch.input->is_pressure) add(pieces, patch.input->data, "value", {{}, {}, 0, -1});
  for (int c = 0; c < layout.n_components; ++c)
    add(pieces, patch.input->data, layout.problem.key("value", c), {{}, {}, c, -1});
  return {std::move(pieces), 1};
}

}  // namespace sumac::cli
