#include "expression/expression.h"

#include <fmt/format.h>

#include <algorithm>

#include "sumac/base/error.h"

namespace sumac::cli {
namespace {

/// Whether the result is affine in u, given that the operands are.
bool stays_affine(Op op, const std::vector<Expression>& operands) {
  const auto has_u = [](const Expression& operand) { return operand.uses(variable_u); };
  switch (op) {
    case Op::negate:
    case Op::add:
    case Op::subtract:
      return true;
    case Op::multiply:
      return !has_u(operands[0]) || !has_u(operands[1]);
    case Op::divide:
      return !has_u(operands[1]);
    case Op::choose:
      return !has_u(operands[0]);
    default:
      return std::none_of(operands.begin(), operands.end(), has_u);
  }
}

}  // namespace

Expression Expression::of(Variable variable) {
  Expression result;
  result.code_ = {{Op::variable, variable}};
  result.used_ = 1U << variable;
  return result;
}

Expression Expression::apply(Op op, const std::vector<Expression>& operands) {
  Instruction last{op};
  if (op == Op::power && operands[1].is_constant()) {
    const double exponent = operands[1]();
    if (exponent == 1) return operands[0];
    if (!operands[0].is_constant() && std::abs(exponent) <= 8 && exponent == std::floor(exponent))
      last = {Op::integer_power, static_cast<int>(exponent)};
  }

  Expression result;
  result.code_.clear();
  result.is_affine_ = stays_affine(op, operands);
  for (int i = 0; i < n_operands(last.op); ++i) {
    const Expression& operand = operands[i];
    result.code_.insert(result.code_.end(), operand.code_.begin(), operand.code_.end());
    result.depth_ = std::max(result.depth_, i + operand.depth_);
    result.used_ |= operand.used_;
    result.is_affine_ = result.is_affine_ && operand.is_affine_;
  }
  result.code_.push_back(last);
  if (result.code_.size() > max_size || result.depth_ > stack_size)
    throw InputError(fmt::format(
        "The expression is too large. The limits are {} operations, and {} operands that wait at "
        "one time.",
        max_size, stack_size));
  return result.is_constant() ? Expression(result()) : result;
}

}  // namespace sumac::cli
