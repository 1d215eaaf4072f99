#pragma once

// These functions are collective. A `function` takes a `Point<dim>`, and returns a number, or a
// `Tensor` with a number for each component. It runs on the host, unless it is wrapped in
// `on_device`. A value that is not finite is refused.

#include "sumac/fields/detail/field.h"
#include "sumac/fields/on_device.h"

namespace sumac {

/// Sets `u` to the function's values at the nodes. The nodes of a discontinuous space lie on the
/// cells' faces too, so `project` a function that jumps there.
template <int dim, class Function, class Number>
void interpolate(const FunctionSpace<dim>& space, const Function& function, Vector<Number>& u) {
  detail::interpolate(*space.arrays(), detail::point_function<dim>(*space.arrays(), function),
                      nullptr, u);
}

/// Sets the Dirichlet entries of `u` that lie on `groups`, or all of them if none is named. Refuses
/// a discontinuous space, which has none.
template <int dim, class Function, class Number>
void set_dirichlet_values(const FunctionSpace<dim>& space, const BoundaryGroups& groups,
                          const Function& function, Vector<Number>& u) {
  const auto dofs = detail::owned_dirichlet_dofs(*space.arrays(), groups);
  detail::require_dirichlet_dofs(*space.arrays(), groups, dofs.size());
  detail::interpolate(*space.arrays(), detail::point_function<dim>(*space.arrays(), function),
                      &dofs, u);
}

/// For a space that came from deal.II: sets the Dirichlet entries of `u` to the inhomogeneities of
/// the constraints that it was made with.
template <int dim, class Number>
void set_dirichlet_values(const FunctionSpace<dim>& space, Vector<Number>& u) {
  detail::set_stored_dirichlet_values(*space.arrays(), u);
}

}  // namespace sumac
