#pragma once

// A stock term's coefficient is `Absent`, a double, a scalar `PointData`, or a number that may
// change and has a member `value()`.

#include "sumac/matrix_free/detail/stored_tangent.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// The coefficient of a part that an operator lacks.
struct Absent {};

template <class T>
inline constexpr bool is_present = !std::is_same_v<T, Absent>;

/// Shows a coefficient to a kernel that is compiled once for all its types.
template <class Number, class T>
TangentPart<Number> tangent_part([[maybe_unused]] const T& coefficient) {
  TangentPart<Number> part;
  if constexpr (std::is_same_v<T, PointData<Number>>)
    part = TangentPart<Number>::of(coefficient.values());
  else if constexpr (std::is_same_v<T, double>)
    part.constant = coefficient;
  else if constexpr (is_present<T>)
    part.constant = coefficient.value();
  return part;
}

template <class Number, class T>
std::size_t coefficient_bytes([[maybe_unused]] const T& coefficient) {
  if constexpr (std::is_same_v<T, PointData<Number>>)
    return coefficient.bytes();
  else
    return 0;
}

}  // namespace sumac::detail
