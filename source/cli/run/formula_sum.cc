#include "run/formula_sum.h"

#include <algorithm>

#include "run/to_device.h"

namespace sumac::cli {
namespace {

bool is_within_bounds(const Piece& piece, double value) {
  return value > piece.above && value < piece.below;
}

double slope_at_zero(const Expression& expression) {
  const Dual<double> variables[n_variables] = {0, 0, 0, 0, {0, 1}};
  const auto& code = expression.code();
  return interpret(code.data(), static_cast<int>(code.size()), variables).derivative;
}

}  // namespace

FormulaSum::FormulaSum(std::vector<Piece> pieces, std::size_t n_materials)
    : pieces_(std::move(pieces)), n_materials_(n_materials) {
  std::vector<DeviceSum::Summand> summands;
  for (const Piece& piece : pieces_) {
    const auto& code = programs_.emplace_back(to_device(piece.formula.expression.code()));
    summands.push_back({code.data(), static_cast<int>(code.size()), !piece.material,
                        piece.material.value_or(0), piece.component, piece.factor, piece.above,
                        piece.below});
  }
  summands_ = to_device(summands);
}

FormulaSum FormulaSum::part(bool with_u) const {
  std::vector<Piece> chosen;
  for (const Piece& piece : pieces_)
    if (piece.formula.expression.uses(variable_u) == with_u) chosen.push_back(piece);
  return {std::move(chosen), n_materials_};
}

FormulaSum FormulaSum::times(double factor) const {
  if (factor == 1) return *this;
  std::vector<Piece> scaled = pieces_;
  for (Piece& piece : scaled) piece.factor *= factor;
  return {std::move(scaled), n_materials_};
}

bool FormulaSum::uses(Variable variable) const {
  return std::any_of(pieces_.begin(), pieces_.end(),
                     [&](const Piece& piece) { return piece.formula.expression.uses(variable); });
}

bool FormulaSum::is_affine() const {
  return std::all_of(pieces_.begin(), pieces_.end(),
                     [](const Piece& piece) { return piece.formula.expression.is_affine(); });
}

bool FormulaSum::may_have_pole() const {
  for (const Piece& piece : pieces_) {
    if (piece.formula.expression.is_affine()) continue;
    for (const Instruction& step : piece.formula.expression.code())
      if (step.op == Op::divide || (step.op == Op::integer_power && step.index < 0)) return true;
  }
  return false;
}

std::optional<Point<4>> FormulaSum::constants() const {
  if (uses(variable_x) || uses(variable_y) || uses(variable_z) || uses(variable_t) || !is_affine())
    return {};
  std::map<std::optional<int>, Point<4>> sums;
  for (const Piece& piece : pieces_) {
    const double value = piece.formula.expression();
    if (!is_within_bounds(piece, value)) return {};
    sums[piece.material][0] += piece.factor * slope_at_zero(piece.formula.expression);
    sums[piece.material][1 + piece.component] += piece.factor * value;
  }
  const auto first = sums.size() < n_materials_ || sums.empty() ? Point<4>{} : sums.begin()->second;
  for (const auto& entry : sums)
    if (!std::equal(first.entries, first.entries + 4, entry.second.entries)) return {};
  return first;
}

std::optional<Point<3>> FormulaSum::constant_value() const {
  const auto all = constants();
  if (!all) return {};
  return Point<3>{(*all)[1], (*all)[2], (*all)[3]};
}

std::optional<double> FormulaSum::constant_slope() const {
  const auto all = constants();
  if (!all) return {};
  return (*all)[0];
}

void FormulaSum::check(int dim, const Variables& at, int material) const {
  for (const Piece& piece : pieces_) {
    if (piece.material.value_or(material) != material) continue;
    if (is_within_bounds(piece, piece.formula.expression(at))) continue;
    piece.formula.refuse_at(dim, at,
                            piece.demand       ? piece.demand
                            : piece.above == 0 ? "positive and finite"
                                               : "finite");
  }
}

DeviceSum FormulaSum::on_device(bool is_checked) const {
  return {summands_.data(), static_cast<int>(summands_.size()),
          uses(variable_x) || uses(variable_y) || uses(variable_z), is_checked};
}

}  // namespace sumac::cli
