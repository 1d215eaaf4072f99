#pragma once

#include <functional>

#include "sumac/base/detail/host_function.h"
#include "sumac/base/simd.h"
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

/// Stores one lane of a pack, or of each pack in a `Tensor`.
SUMAC_FUNCTION void store_lane(const Simd<double>& value, int lane, double* numbers) {
  *numbers = value[lane];
}

template <class T, int n>
SUMAC_FUNCTION void store_lane(const Tensor<T, n>& value, int lane, double* numbers) {
  for (int i = 0; i < n; ++i) store_lane(value[i], lane, numbers + i * n_numbers<T>);
}

/// Gives a function a point in each lane. Spare lanes repeat the last point.
template <int dim, class Function>
struct EvaluateAtPacks {
  Function function;
  const double* points;
  std::size_t count;
  double* values;

  SUMAC_FUNCTION void operator()(std::size_t pack) const {
    const std::size_t first = pack * Simd<double>::width;
    Point<dim, Simd<double>> x;
    for (int d = 0; d < dim; ++d)
      x[d] = Simd<double>::generate([&](int lane) {
        return points[(first + lane < count ? first + lane : count - 1) * dim + d];
      });
    const auto value = function(x);
    for (int lane = 0; lane < Simd<double>::width && first + lane < count; ++lane)
      store_lane(value, lane, values + (first + lane) * n_numbers<std::decay_t<decltype(value)>>);
  }
};

/// The argument type of a function: a point of doubles if it accepts that, and else a point of
/// packs.
template <int dim, class Function>
using PointFor = std::conditional_t<std::is_invocable_v<const Function&, Point<dim>>, Point<dim>,
                                    Point<dim, Simd<double>>>;

/// How many numbers a function of a point returns.
template <int dim, class Function>
inline constexpr int n_returned =
    n_numbers<std::decay_t<std::invoke_result_t<const Function&, Point<dim>>>>;
template <int dim, class Function>
inline constexpr int n_returned<dim, OnDevice<Function>> =
    n_numbers<std::decay_t<std::invoke_result_t<const Function&, PointFor<dim, Function>>>>;

/// Calls a function with `n_values` numbers at one point after another. On a GPU, the points are
/// downloaded and the values uploaded.
PointFunction through_host(int dim, int n_values, HostFunction function);

/// Throws unless a function gives `per_component` numbers for each component of the space.
void require_components(const SpaceArrays& space, int n_given, int per_component);

/// Erases the type of a function of a `Point`, which must outlive the result.
template <int dim, class Function>
PointFunction point_function(const Function& function) {
  return through_host(dim, n_returned<dim, Function>, [&function](const double* x, double* result) {
    write_numbers(function(point_at<dim>(x)), result);
  });
}

template <int dim, class Function>
PointFunction point_function(const OnDevice<Function>& given) {
  return [&given](const double* points, std::size_t count, double* values) {
    if constexpr (std::is_same_v<PointFor<dim, Function>, Point<dim>>)
      Kokkos::parallel_for("point_function", range(count),
                           EvaluateAtPoints<dim, Function>{given.function, points, values});
    else
      Kokkos::parallel_for("point_function",
                           range((count + Simd<double>::width - 1) / Simd<double>::width),
                           EvaluateAtPacks<dim, Function>{given.function, points, count, values});
  };
}

/// Erases the type of a function, and checks that it gives all components of a space.
template <int dim, class Function>
PointFunction point_function(const SpaceArrays& space, const Function& function,
                             int per_component = 1) {
  require_components(space, n_returned<dim, Function>, per_component);
  return point_function<dim>(function);
}

}  // namespace sumac::detail
