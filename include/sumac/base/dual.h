#pragma once

#include "sumac/base/simd.h"

namespace sumac {

/// `condition ? a : b`, so that code for `Simd` also serves plain numbers.
template <class A, class B, detail::IfArithmetic<A> = 0, detail::IfArithmetic<B> = 0>
SUMAC_FUNCTION std::common_type_t<A, B> select(bool condition, A a, B b) {
  return condition ? a : b;
}

/// A value with its derivative in one direction. `T` is a `Simd` or a floating-point type, and
/// whatever converts to `T` counts as a constant. Comparisons look at the value alone.
template <class T>
struct Dual {
  /// \cond INTERNAL
  template <class S>
  using IfConstant = std::enable_if_t<std::is_convertible_v<S, T>, int>;
  /// \endcond

  T value;
  T derivative;

  Dual() = default;
  template <class S, IfConstant<S> = 0>
  SUMAC_FUNCTION Dual(const S& constant) : value(constant), derivative(0) {}
  SUMAC_FUNCTION Dual(T value, T derivative) : value(value), derivative(derivative) {}

  friend SUMAC_FUNCTION Dual operator-(Dual a) { return {-a.value, -a.derivative}; }
  friend SUMAC_FUNCTION Dual operator+(Dual a, Dual b) {
    return {a.value + b.value, a.derivative + b.derivative};
  }
  friend SUMAC_FUNCTION Dual operator-(Dual a, Dual b) {
    return {a.value - b.value, a.derivative - b.derivative};
  }
  friend SUMAC_FUNCTION Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.derivative * b.value + a.value * b.derivative};
  }
  friend SUMAC_FUNCTION Dual operator/(Dual a, Dual b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.derivative - quotient * b.derivative) / b.value};
  }
  template <class S, IfConstant<S> = 0>
  friend SUMAC_FUNCTION Dual operator*(const S& a, Dual b) {
    return {T(a) * b.value, T(a) * b.derivative};
  }
  template <class S, IfConstant<S> = 0>
  friend SUMAC_FUNCTION Dual operator*(Dual a, const S& b) {
    return b * a;
  }
  SUMAC_FUNCTION Dual& operator+=(Dual b) { return *this = *this + b; }
  SUMAC_FUNCTION Dual& operator-=(Dual b) { return *this = *this - b; }
  SUMAC_FUNCTION Dual& operator*=(Dual b) { return *this = *this * b; }
  SUMAC_FUNCTION Dual& operator/=(Dual b) { return *this = *this / b; }

  using Condition = decltype(T() < T());
  friend SUMAC_FUNCTION Condition operator==(Dual a, Dual b) { return a.value == b.value; }
  friend SUMAC_FUNCTION Condition operator!=(Dual a, Dual b) { return a.value != b.value; }
  friend SUMAC_FUNCTION Condition operator<(Dual a, Dual b) { return a.value < b.value; }
  friend SUMAC_FUNCTION Condition operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend SUMAC_FUNCTION Condition operator>(Dual a, Dual b) { return b < a; }
  friend SUMAC_FUNCTION Condition operator>=(Dual a, Dual b) { return b <= a; }

  friend SUMAC_FUNCTION Dual min(Dual a, Dual b) { return blend(b < a, b, a); }
  friend SUMAC_FUNCTION Dual max(Dual a, Dual b) { return blend(a < b, b, a); }

  friend SUMAC_FUNCTION Dual pow(Dual a, Dual b) {
    using std::pow;
    const T power = pow(a.value, b.value);
    const T by_base = select(b.value == 0, T(0), b.value * pow(a.value, b.value - 1));
    const T by_exponent = select(power == 0, T(0), power * log(a.value));
    return {power, a.chain(by_base) + b.chain(by_exponent)};
  }
  friend SUMAC_FUNCTION Dual atan2(Dual y, Dual x) {
    using std::atan2;
    const T square = x.value * x.value + y.value * y.value;
    return {atan2(y.value, x.value), y.chain(x.value / square) - x.chain(y.value / square)};
  }

  /// \cond INTERNAL
  /// The derivative of f(this), given f'. It is zero where this does not vary, even if f' is
  /// infinite there. So |g| g has its true derivative at g = 0.
  SUMAC_FUNCTION T chain(T slope) const {
    return select(derivative == 0, T(0), slope * derivative);
  }

  static SUMAC_FUNCTION Dual blend(Condition condition, Dual a, Dual b) {
    return {select(condition, a.value, b.value), select(condition, a.derivative, b.derivative)};
  }
  /// \endcond
};

namespace detail {

template <class T>
inline constexpr bool is_dual = false;
template <class T>
inline constexpr bool is_dual<Dual<T>> = true;
template <class T>
inline constexpr bool is_pack<Dual<T>> = true;

}  // namespace detail

/// `condition ? a : b`, lane by lane, where at least one of the two is a `Dual`.
template <class Condition, class A, class B,
          std::enable_if_t<detail::is_dual<A> || detail::is_dual<B>, int> = 0>
SUMAC_FUNCTION auto select(const Condition& condition, const A& a, const B& b) {
  return std::conditional_t<detail::is_dual<A>, A, B>::blend(condition, a, b);
}

// `slope` is f'(x), in terms of x and y = f(x).
#define SUMAC_DIFFERENTIATE(f, slope)          \
  template <class T>                           \
  SUMAC_FUNCTION Dual<T> f(Dual<T> argument) { \
    const T x = argument.value;                \
    const T y = f(x);                          \
    return {y, argument.chain(slope)};         \
  }

SUMAC_DIFFERENTIATE(abs, select(x < 0, T(-1), T(1)))
SUMAC_DIFFERENTIATE(sqrt, 1 / (2 * y))
SUMAC_DIFFERENTIATE(cbrt, 1 / (3 * y * y))
SUMAC_DIFFERENTIATE(exp, y)
SUMAC_DIFFERENTIATE(log, 1 / x)
SUMAC_DIFFERENTIATE(sin, cos(x))
SUMAC_DIFFERENTIATE(cos, -sin(x))
SUMAC_DIFFERENTIATE(tan, 1 + y * y)
SUMAC_DIFFERENTIATE(asin, 1 / sqrt(1 - x * x))
SUMAC_DIFFERENTIATE(acos, -1 / sqrt(1 - x * x))
SUMAC_DIFFERENTIATE(atan, 1 / (1 + x * x))
SUMAC_DIFFERENTIATE(sinh, cosh(x))
SUMAC_DIFFERENTIATE(cosh, sinh(x))
SUMAC_DIFFERENTIATE(tanh, 1 - y * y)
SUMAC_DIFFERENTIATE(erf, M_2_SQRTPI / exp(x * x))
SUMAC_DIFFERENTIATE(floor, T(0))

#undef SUMAC_DIFFERENTIATE

}  // namespace sumac
