#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "expression/interpreter.h"

namespace sumac::cli {

/// The values of x, y, z, t and u.
using Variables = std::array<double, n_variables>;

/// A function of x, y, z, t and u, as code for `interpret`.
class Expression {
 public:
  static constexpr std::size_t max_size = 10000;

  Expression(double number = 0) : code_{{Op::number, 0, number}} {}
  static Expression of(Variable variable);
  /// Folds constants. Throws an InputError if the result is too long or too deep to run.
  static Expression apply(Op op, const std::vector<Expression>& operands);

  double operator()(const Variables& variables = {}) const {
    return interpret(code_.data(), static_cast<int>(code_.size()), variables.data());
  }

  bool uses(Variable variable) const { return (used_ >> variable & 1U) != 0; }
  bool is_constant() const { return used_ == 0; }
  bool is_zero() const { return is_constant() && (*this)() == 0; }
  /// Whether the expression is written as a + b u, where a and b are free of u.
  bool is_affine() const { return is_affine_; }

  const std::vector<Instruction>& code() const { return code_; }

 private:
  std::vector<Instruction> code_;
  int depth_ = 1;
  unsigned used_ = 0;
  bool is_affine_ = true;
};

/// The user's constants, by their names in lower case.
using Constants = std::map<std::string, Expression>;

/// Throws an InputError that names the column and the fix.
Expression parse_expression(const std::string& text, const Constants& constants = {});

/// Throws an InputError unless a constant can have this name, which is in lower case.
void check_constant_name(const std::string& name);

}  // namespace sumac::cli
