#pragma once

// One compile error, which says what to write, where code takes a `Simd` or a `Dual` for a plain
// number or a `Mask` for a bool. Each such conversion exists, and fails when it is compiled. All
// fail in the same function, so a law that is compiled for several types of number fails once.

#include <type_traits>

#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

template <class T>
using IfArithmetic = std::enable_if_t<std::is_arithmetic_v<T>, int>;

/// Allows a conversion to the plain number `S`, unless `Entry` is plain too, as in `Dual<double>`.
template <class S, class Entry, bool is_implicit>
using IfExplained = std::enable_if_t<std::is_arithmetic_v<S> && !std::is_arithmetic_v<Entry> &&
                                         std::is_same_v<S, long double> == is_implicit,
                                     int>;

template <bool is_allowed>
SUMAC_FUNCTION void convert_to_bool() {
  static_assert(is_allowed,
                "sumac: a comparison holds an answer for each of several cells, so it is no bool. "
                "Write select(condition, a, b) in place of `if` and `?:`, and max(a, b) or "
                "min(a, b) without std::. Join comparisons by && and ||, but test a plain bool in "
                "an `if` of its own.");
}

template <bool is_allowed>
SUMAC_FUNCTION void convert_to_plain_number() {
  static_assert(is_allowed,
                "sumac: a number in a law or a kernel is a Simd or a Dual, and no double. Write "
                "exp(u), not std::exp(u), and so for the other functions that doc/physics.md "
                "lists. Keep results in `auto` variables.");
}

}  // namespace sumac::detail

/// \cond INTERNAL
#if defined(KOKKOS_ENABLE_CUDA)
// Device code has no long double.
#define SUMAC_EXPLAIN_CONVERSIONS(Entry)
#define SUMAC_WITH_PLAIN_NUMBER(Type, function)
#else
/// Each function of <cmath> has an overload for long double, which the implicit conversion picks.
/// One to double would make `flag ? u : 0.0` ambiguous.
#define SUMAC_EXPLAIN_CONVERSIONS(Entry)                       \
  template <class S, detail::IfExplained<S, Entry, true> = 0>  \
  operator S() const {                                         \
    detail::convert_to_plain_number<sizeof(S) == 0>();         \
    return {};                                                 \
  }                                                            \
  template <class S, detail::IfExplained<S, Entry, false> = 0> \
  explicit operator S() const {                                \
    detail::convert_to_plain_number<sizeof(S) == 0>();         \
    return {};                                                 \
  }

/// Exact matches for `function(u, 2)` and `function(2, u)`. Without them, converting u to long
/// double would be as good as converting the 2.
#define SUMAC_WITH_PLAIN_NUMBER(Type, function)      \
  template <class S, detail::IfArithmetic<S> = 0>    \
  friend SUMAC_FUNCTION auto function(Type a, S b) { \
    return function(a, Type(b));                     \
  }                                                  \
  template <class S, detail::IfArithmetic<S> = 0>    \
  friend SUMAC_FUNCTION auto function(S a, Type b) { \
    return function(Type(a), b);                     \
  }
#endif

/// For all functions of two numbers but the product, which a `Dual` defines itself.
#define SUMAC_MIX_WITH_PLAIN_NUMBERS(Type)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator+)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator-)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator/)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator==) \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator!=) \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator<)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator<=) \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator>)  \
  SUMAC_WITH_PLAIN_NUMBER(Type, operator>=) \
  SUMAC_WITH_PLAIN_NUMBER(Type, pow)        \
  SUMAC_WITH_PLAIN_NUMBER(Type, atan2)
/// \endcond
