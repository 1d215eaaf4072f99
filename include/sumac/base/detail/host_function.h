#pragma once

#include <algorithm>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// How many scalars a number or a `Tensor` holds, however nested.
template <class T>
inline constexpr int n_numbers = 1;
template <class T, int n>
inline constexpr int n_numbers<Tensor<T, n>> = n* n_numbers<T>;

/// Writes the scalars of a number or a `Tensor` by rows.
template <class T>
void write_numbers(const T& value, double* numbers) {
  if constexpr (is_tensor<T>)
    for (const auto& entry : value.entries) {
      write_numbers(entry, numbers);
      numbers += n_numbers<std::decay_t<decltype(entry)>>;
    }
  else
    *numbers = value;
}

template <int dim>
Point<dim> point_at(const double* coordinates) {
  Point<dim> point;
  std::copy_n(coordinates, dim, point.entries);
  return point;
}

}  // namespace sumac::detail
