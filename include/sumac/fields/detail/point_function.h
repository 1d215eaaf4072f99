#pragma once

#include <functional>

#include "sumac/base/detail/host_function.h"
#include "sumac/fields/detail/host_fields.h"
#include "sumac/matrix_free/kernel.h"

namespace sumac::detail {

/// Evaluates a function at `count` points. `points` is [point][dim], `values` is [point][number],
/// and both are on the device. It must not communicate.
using PointFunction = std::function<void(const double* points, std::size_t count, double* values)>;

/// The result of `on_device`.
template <class Function>
struct OnDevice {
  Function function;
};

/// Like `write_numbers`, for kernels.
template <class T>
SUMAC_FUNCTION void store_numbers(const T& value, double* numbers) {
  *numbers = value;
}

template <class T, int n>
SUMAC_FUNCTION void store_numbers(const Tensor<T, n>& value, double* numbers) {
  for (int i = 0; i < n; ++i) store_numbers(value[i], numbers + i * n_numbers<T>);
}

template <int dim, class Function>
struct EvaluateAtPoints {
  Function function;
  const double* points;
  double* values;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    Point<dim> x;
    for (int d = 0; d < dim; ++d) x[d] = points[i * dim + d];
    const auto value = function(x);
    store_numbers(value, values + i * n_numbers<std::decay_t<decltype(value)>>);
  }
};

/// Calls a function with `n_values` numbers at one point after another. On a GPU, the points are
/// downloaded and the values uploaded.
PointFunction through_host(int dim, int n_values, HostFunction function);

/// Throws unless a function gives `per_component` numbers for each component of the space.
void require_components(const SpaceArrays& space, int n_given, int per_component);

/// Erases the type of a function of a `Point`, which must outlive the result.
template <int dim, class Function>
PointFunction point_function(const SpaceArrays& space, const Function& function,
                             int per_component = 1) {
  constexpr int n_values = n_numbers<decltype(function(Point<dim>{}))>;
  require_components(space, n_values, per_component);
  return through_host(dim, n_values, [&function](const double* x, double* result) {
    write_numbers(function(point_at<dim>(x)), result);
  });
}

template <int dim, class Function>
PointFunction point_function(const SpaceArrays& space, const OnDevice<Function>& given,
                             int per_component = 1) {
  using Value = std::decay_t<std::invoke_result_t<const Function&, Point<dim>>>;
  require_components(space, n_numbers<Value>, per_component);
  return [&given](const double* points, std::size_t count, double* values) {
    Kokkos::parallel_for("point_function", range(count),
                         EvaluateAtPoints<dim, Function>{given.function, points, values});
  };
}

}  // namespace sumac::detail
