#pragma once

#include "sumac/base/detail/host_function.h"
#include "sumac/base/error.h"
#include "sumac/fields/detail/host_fields.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/function_space.h"

namespace sumac::detail {

/// Collective. Downloads a vector, with its ghosts and with its constraints applied.
template <class Number>
std::vector<double> local_values(const SpaceArrays& space, const Vector<Number>& u);

template <class Number>
Integrals integrate(const SpaceArrays& space, const Vector<Number>& u,
                    const HostFunction& exact_value = {}, const HostFunction& exact_gradient = {}) {
  return integrate(space, local_values(space, u), exact_value, exact_gradient);
}

/// Throws unless a function gives `per_component` numbers for each component of the space.
void require_components(const SpaceArrays& space, int n_given, int per_component);

/// Erases the type of a function of a `Point`, which must outlive the result.
template <int dim, class Function>
HostFunction host_function(const FunctionSpace<dim>& space, const Function& function,
                           int per_component = 1) {
  require_components(*space.arrays(), n_numbers<decltype(function(Point<dim>{}))>, per_component);
  return [&function](const double* x, double* result) {
    write_numbers(function(point_at<dim>(x)), result);
  };
}

/// Collective. Sets the owned entries `dofs`, or all if that is null, to the function's values.
template <class Number>
void interpolate(const SpaceArrays& space, const HostFunction& function,
                 const std::vector<LocalIndex>* dofs, Vector<Number>& u);

/// Collective. Throws if `groups` are named, and no rank has found a Dirichlet DoF on them.
void require_dirichlet_dofs(const SpaceArrays& space, const std::vector<std::string>& groups,
                            std::size_t n_found);

template <class Number>
void set_stored_dirichlet_values(const SpaceArrays& space, Vector<Number>& u);

}  // namespace sumac::detail
