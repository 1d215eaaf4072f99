#pragma once

// One compile error, which says what to write, where code takes a `Simd` or a `Dual` for a plain
// number or a `Mask` for a bool. Each such use is declared, and fails when it is compiled. All fail
// in the same function, so a law that is compiled for several types of number fails once.

#include <cmath>
#include <type_traits>

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

/// Whether `T` holds a number for each of several cells.
template <class T>
inline constexpr bool is_pack = false;

template <bool is_allowed>
SUMAC_FUNCTION void convert_to_bool() {
  static_assert(is_allowed,
                "sumac: a comparison holds an answer for each of several cells, so it is no bool. "
                "Write select(condition, a, b) in place of `if` and `?:`, and max(a, b) or "
                "min(a, b) without std::.");
}

template <bool is_allowed>
SUMAC_FUNCTION void convert_to_plain_number() {
  static_assert(is_allowed,
                "sumac: a number in a law or a kernel is a Simd or a Dual, and no double. Write "
                "exp(u), not std::exp(u), and so for the other functions that doc/physics.md "
                "lists. Keep results in `auto` variables.");
}

/// The parameter of the overloads below. Each argument needs a conversion to it, so any other
/// viable overload wins.
struct MistakenArgument {
  template <class T, std::enable_if_t<is_pack<T> || std::is_arithmetic_v<T>, int> = 0>
  SUMAC_FUNCTION MistakenArgument(const T& /*number*/) {
    convert_to_plain_number<!is_pack<T>>();
  }
};

}  // namespace sumac::detail

// A qualified call looks only into std, so the overloads must stand there. An implicit conversion
// of packs would catch it too, but would make calls of a user's own `pow` or `fmax` ambiguous.
/// \cond INTERNAL
#define SUMAC_MISTAKE(f) \
  SUMAC_FUNCTION double f(sumac::detail::MistakenArgument) { return 0; }
#define SUMAC_MISTAKE_OF_TWO(f)                                                               \
  SUMAC_FUNCTION double f(sumac::detail::MistakenArgument, sumac::detail::MistakenArgument) { \
    return 0;                                                                                 \
  }

namespace std {
// clang-format off
SUMAC_MISTAKE(abs) SUMAC_MISTAKE(fabs) SUMAC_MISTAKE(floor) SUMAC_MISTAKE(sqrt) SUMAC_MISTAKE(cbrt)
SUMAC_MISTAKE(exp) SUMAC_MISTAKE(log) SUMAC_MISTAKE(log10) SUMAC_MISTAKE(erf)
SUMAC_MISTAKE(sin) SUMAC_MISTAKE(cos) SUMAC_MISTAKE(tan)
SUMAC_MISTAKE(asin) SUMAC_MISTAKE(acos) SUMAC_MISTAKE(atan)
SUMAC_MISTAKE(sinh) SUMAC_MISTAKE(cosh) SUMAC_MISTAKE(tanh)
SUMAC_MISTAKE_OF_TWO(pow) SUMAC_MISTAKE_OF_TWO(atan2)
// clang-format on
}  // namespace std

#undef SUMAC_MISTAKE
#undef SUMAC_MISTAKE_OF_TWO
/// \endcond
