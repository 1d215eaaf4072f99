#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "sumac/base/macros.h"

namespace sumac::cli {

template <class Number>
SUMAC_FUNCTION auto is_nan(const Number& x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// The operations of the stack machine, sorted by their number of operands.
enum class Op : std::uint8_t {
  // clang-format off
  number, variable,
  negate, integer_power, abs, floor, sqrt, cbrt, exp, log, erf,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh,
  add, subtract, multiply, divide, power, atan2, min, max, less, less_equal, equal,
  choose
  // clang-format on
};

/// A step of a stack machine.
struct Instruction {
  Op op;
  int index = 0;  ///< A `Variable`, or the exponent of an integer power.
  double number = 0;
};

enum Variable { variable_x, variable_y, variable_z, variable_t, variable_u, n_variables };

inline constexpr int stack_size = 64;

constexpr SUMAC_FUNCTION int n_operands(Op op) {
  return op < Op::negate ? 0 : op < Op::add ? 1 : op < Op::choose ? 2 : 3;
}

namespace math {

// These serve doubles. `Dual` and `Simd` bring their own, which argument-dependent lookup finds.
using std::abs, std::floor, std::sqrt, std::cbrt, std::exp, std::log, std::erf, std::pow;
using std::sin, std::cos, std::tan, std::asin, std::acos, std::atan, std::atan2;
using std::sinh, std::cosh, std::tanh;
SUMAC_FUNCTION double select(bool condition, double a, double b) { return condition ? a : b; }

template <class T>
SUMAC_FUNCTION T integer_power(const T& base, int exponent) {
  T product(1.0);
  for (int i = 0; i < exponent || i < -exponent; ++i) product = product * base;
  return exponent < 0 ? T(1.0) / product : product;
}

/// Executes one instruction. `a` points to its first operand.
template <class T>
SUMAC_FUNCTION T execute(const Instruction& instruction, const T* a, const T* variables) {
  const T zero(0.0);
  const T one(1.0);
  // clang-format off
  switch (instruction.op) {
    case Op::number: return T(instruction.number);
    case Op::variable: return variables[instruction.index];
    case Op::negate: return -a[0];
    case Op::integer_power: return integer_power(a[0], instruction.index);
    case Op::abs: return abs(a[0]);
    case Op::floor: return floor(a[0]);
    case Op::sqrt: return sqrt(a[0]);
    case Op::cbrt: return cbrt(a[0]);
    case Op::exp: return exp(a[0]);
    case Op::log: return log(a[0]);
    case Op::erf: return erf(a[0]);
    case Op::sin: return sin(a[0]);
    case Op::cos: return cos(a[0]);
    case Op::tan: return tan(a[0]);
    case Op::asin: return asin(a[0]);
    case Op::acos: return acos(a[0]);
    case Op::atan: return atan(a[0]);
    case Op::sinh: return sinh(a[0]);
    case Op::cosh: return cosh(a[0]);
    case Op::tanh: return tanh(a[0]);
    case Op::add: return a[0] + a[1];
    case Op::subtract: return a[0] - a[1];
    case Op::multiply: return a[0] * a[1];
    case Op::divide: return a[0] / a[1];
    case Op::power: return pow(a[0], a[1]);
    case Op::atan2: return atan2(a[0], a[1]);
    // Either operand passes a NaN on.
    case Op::min: return select(a[0] <= a[1] || is_nan(a[0]), a[0], a[1]);
    case Op::max: return select(a[0] >= a[1] || is_nan(a[0]), a[0], a[1]);
    case Op::less: return select(a[0] < a[1], one, zero);
    case Op::less_equal: return select(a[0] <= a[1], one, zero);
    case Op::equal: return select(a[0] == a[1], one, zero);
    case Op::choose: return select(a[0] != zero, a[1], a[2]);
  }
  // clang-format on
  return zero;
}

}  // namespace math

/// Runs the code of an `Expression`. `T` is a double, or a `Dual` of doubles or of `Simd`.
template <class T>
SUMAC_FUNCTION T interpret(const Instruction* code, int size, const T* variables) {
  T stack[stack_size];
  stack[0] = T(0.0);
  T* top = stack;
  for (int i = 0; i < size; ++i, ++top) {
    top -= n_operands(code[i].op);
    *top = math::execute(code[i], top, variables);
  }
  return stack[0];
}

}  // namespace sumac::cli
