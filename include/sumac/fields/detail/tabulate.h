#pragma once

// `tabulate` and `coefficient` for a function on the device.

#include "sumac/fields/detail/point_function.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// A `PointFunction` that also gets the material at each point.
using MaterialFunction = std::function<void(const double* points, const int* materials,
                                            std::size_t count, double* values)>;

/// Collective. The points are in double, whatever `Number` is. Refuses a value that is not finite.
template <class Number>
PointData<Number> tabulate_in_kernels(const DomainPointer<Number>& domain, int n_entries,
                                      const MaterialFunction& function);

template <int dim, class Function>
struct EvaluateWithMaterial {
  Function function;
  const double* points;
  const int* materials;
  double* values;

  SUMAC_FUNCTION auto value(std::size_t i) const {
    Point<dim> x;
    for (int d = 0; d < dim; ++d) x[d] = points[i * dim + d];
    if constexpr (std::is_invocable_v<const Function&, const Point<dim>&, int>)
      return function(x, materials[i]);
    else
      return function(x);
  }

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    store_numbers(value(i), values + i * n_numbers<decltype(value(i))>);
  }
};

template <int dim, class Number, class Function>
PointData<Number> tabulate(const DomainPointer<Number>& domain, const OnDevice<Function>& given) {
  static_assert(!takes_time<Function, dim>,
                "sumac: a coefficient's second parameter is the material tag, so make it an int. "
                "Data that changes in time belongs in a law, which has at.time().");
  using Kernel = EvaluateWithMaterial<dim, Function>;
  return tabulate_in_kernels(
      domain, n_numbers<decltype(std::declval<Kernel>().value(0))>,
      [&](const double* points, const int* materials, std::size_t count, double* values) {
        Kokkos::parallel_for("tabulate", range(count),
                             Kernel{given.function, points, materials, values});
      });
}

}  // namespace sumac::detail
