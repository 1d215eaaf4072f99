#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/detail/number_mistakes.h"

namespace sumac {
namespace detail {

#if defined(KOKKOS_ENABLE_CUDA)
template <class T>
struct Register {
  using type = T;
};
#else
#if defined(__AVX512F__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16;
#endif
static_assert(8 * register_bytes == SUMAC_VECTOR_BITS,
              "sumac: this file is compiled for vectors of another width than the library, so the "
              "two would disagree on the layout of their data. Drop your -march and -mavx flags, "
              "or build sumac with the same SUMAC_ARCH.");
template <class T>
struct Register {
  using type [[gnu::vector_size(register_bytes)]] = T;
};
#endif

template <class T>
using IfArithmetic = std::enable_if_t<std::is_arithmetic_v<T>, int>;

}  // namespace detail

/// The result of comparing two `Simd<T>`. Lanes may disagree, so it is no `bool`: use `select`.
template <class T>
struct Mask {
  /// \cond INTERNAL
  using Register = typename detail::Register<T>::type;
  decltype(Register{} < Register{}) lanes;

  SUMAC_FUNCTION explicit operator bool() const {
    detail::convert_to_bool<sizeof(T) == 0>();
    return false;
  }
  /// \endcond

  friend SUMAC_FUNCTION Mask operator&&(Mask a, Mask b) { return {a.lanes && b.lanes}; }
  friend SUMAC_FUNCTION Mask operator||(Mask a, Mask b) { return {a.lanes || b.lanes}; }
  friend SUMAC_FUNCTION Mask operator!(Mask a) { return {!a.lanes}; }
};

/// The number that kernels compute with: one `T` for each of the cells that are worked on at once.
/// That is a vector register's worth on a CPU, and one on a GPU. `Simd<T>{}` is zero.
template <class T>
struct Simd {
  /// \cond INTERNAL
  using Register = typename detail::Register<T>::type;
  Register lanes;
  /// \endcond

  static constexpr int width = sizeof(Register) / sizeof(T);

  Simd() = default;
  template <class Scalar, detail::IfArithmetic<Scalar> = 0>
  SUMAC_FUNCTION Simd(Scalar value) : lanes(static_cast<T>(value) - Register{}) {}

  /// The pack whose lanes are `lane_value(0)`, `lane_value(1)`, and so on.
  template <class Function>
  static SUMAC_FUNCTION Simd generate(const Function& lane_value) {
    return generate(lane_value, std::make_integer_sequence<int, width>());
  }

  SUMAC_FUNCTION T operator[]([[maybe_unused]] int lane) const {
    if constexpr (width == 1)
      return lanes;
    else
      return lanes[lane];
  }

  SUMAC_FUNCTION void set([[maybe_unused]] int lane, T value) {
    if constexpr (width == 1)
      lanes = value;
    else
      lanes[lane] = value;
  }

  friend SUMAC_FUNCTION Simd operator-(Simd a) { return wrap(-a.lanes); }
  friend SUMAC_FUNCTION Simd operator+(Simd a, Simd b) { return wrap(a.lanes + b.lanes); }
  friend SUMAC_FUNCTION Simd operator-(Simd a, Simd b) { return wrap(a.lanes - b.lanes); }
  friend SUMAC_FUNCTION Simd operator*(Simd a, Simd b) { return wrap(a.lanes * b.lanes); }
  friend SUMAC_FUNCTION Simd operator/(Simd a, Simd b) { return wrap(a.lanes / b.lanes); }
  SUMAC_FUNCTION Simd& operator+=(Simd b) { return *this = *this + b; }
  SUMAC_FUNCTION Simd& operator-=(Simd b) { return *this = *this - b; }
  SUMAC_FUNCTION Simd& operator*=(Simd b) { return *this = *this * b; }
  SUMAC_FUNCTION Simd& operator/=(Simd b) { return *this = *this / b; }

  friend SUMAC_FUNCTION Mask<T> operator==(Simd a, Simd b) { return {a.lanes == b.lanes}; }
  friend SUMAC_FUNCTION Mask<T> operator!=(Simd a, Simd b) { return {a.lanes != b.lanes}; }
  friend SUMAC_FUNCTION Mask<T> operator<(Simd a, Simd b) { return {a.lanes < b.lanes}; }
  friend SUMAC_FUNCTION Mask<T> operator<=(Simd a, Simd b) { return {a.lanes <= b.lanes}; }
  friend SUMAC_FUNCTION Mask<T> operator>(Simd a, Simd b) { return b < a; }
  friend SUMAC_FUNCTION Mask<T> operator>=(Simd a, Simd b) { return b <= a; }

  friend SUMAC_FUNCTION Simd min(Simd a, Simd b) { return blend(b < a, b, a); }
  friend SUMAC_FUNCTION Simd max(Simd a, Simd b) { return blend(a < b, b, a); }
  friend SUMAC_FUNCTION Simd pow(Simd a, Simd b) {
    return generate([&](int lane) { return std::pow(a[lane], b[lane]); });
  }
  friend SUMAC_FUNCTION Simd atan2(Simd a, Simd b) {
    return generate([&](int lane) { return std::atan2(a[lane], b[lane]); });
  }

  /// \cond INTERNAL
  static SUMAC_FUNCTION Simd blend(Mask<T> mask, Simd a, Simd b) {
    return wrap(mask.lanes ? a.lanes : b.lanes);
  }
  /// \endcond

 private:
  /// Given all lanes at once, a compiler merges them in a tree, or computes them as one vector.
  template <class Function, int... lane>
  static SUMAC_FUNCTION Simd generate(const Function& lane_value,
                                      std::integer_sequence<int, lane...> /*lanes*/) {
    return wrap(Register{static_cast<T>(lane_value(lane))...});
  }

  static SUMAC_FUNCTION Simd wrap(Register lanes) {
    Simd result;
    result.lanes = lanes;
    return result;
  }
};

namespace detail {
template <class T>
inline constexpr bool is_pack<Simd<T>> = true;
}

/// `condition ? a : b`, lane by lane.
template <class T>
SUMAC_FUNCTION Simd<T> select(Mask<T> condition, std::common_type_t<Simd<T>> a,
                              std::common_type_t<Simd<T>> b) {
  return Simd<T>::blend(condition, a, b);
}

#define SUMAC_LANEWISE(function)                                                \
  template <class T>                                                            \
  SUMAC_FUNCTION Simd<T> function(Simd<T> x) {                                  \
    return Simd<T>::generate([&](int lane) { return std::function(x[lane]); }); \
  }                                                                             \
  using std::function

SUMAC_LANEWISE(abs);
SUMAC_LANEWISE(sqrt);
SUMAC_LANEWISE(cbrt);
SUMAC_LANEWISE(exp);
SUMAC_LANEWISE(log);
SUMAC_LANEWISE(sin);
SUMAC_LANEWISE(cos);
SUMAC_LANEWISE(tan);
SUMAC_LANEWISE(asin);
SUMAC_LANEWISE(acos);
SUMAC_LANEWISE(atan);
SUMAC_LANEWISE(sinh);
SUMAC_LANEWISE(cosh);
SUMAC_LANEWISE(tanh);
SUMAC_LANEWISE(erf);
SUMAC_LANEWISE(floor);

#undef SUMAC_LANEWISE

}  // namespace sumac
