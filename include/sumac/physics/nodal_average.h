#pragma once

#include <string>

#include "sumac/physics/detail/sampled_quantity.h"
#include "sumac/physics/quantity.h"

namespace sumac {

/// A `quantity` of `u` as a continuous function, for a picture of a flux or a stress. Each node of
/// `target` gets the mean over its cells, with the quantity taken just inside each. Collective.
///
/// `space` has `n_components`, as in `nodal_average<3>(target, space, quantity(Stress{}), u)`.
/// `target` is on the same mesh, with any degree, and has a component for each entry of the
/// quantity. Its coefficients must be the same at all points.
template <int n_components = 1, int dim, class Function, class... Captured, class Number>
Vector<double> nodal_average(const FunctionSpace<dim>& target, const FunctionSpace<dim>& space,
                             const detail::Quantity<Function, Captured...>& quantity,
                             const Vector<Number>& u, double time = 0) {
  const auto at_points = detail::sampled<dim, n_components>(quantity, time);
  constexpr int n_entries = decltype(at_points)::n_entries;
  if (const std::string n = std::to_string(space.n_components());
      space.n_components() != n_components)
    throw UsageError("The space has " + n + " components. Call nodal_average<" + n + ">.");
  if (target.n_components() != n_entries)
    throw UsageError("The quantity has " + std::to_string(n_entries) +
                     " entries, so the target needs as many components, and not " +
                     std::to_string(target.n_components()) + ".");
  return detail::nodal_average(
      *space.arrays(), detail::completed(*space.arrays(), u), *target.arrays(),
      [&](const detail::NodalSums& sums) { detail::add_to_nodes(sums, at_points); });
}

}  // namespace sumac
