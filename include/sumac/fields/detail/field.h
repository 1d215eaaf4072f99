#pragma once

// Functions on a space, on the device. host_fields.h defines "local values".

#include "sumac/base/error.h"
#include "sumac/fields/detail/point_function.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/function_space.h"

namespace sumac::detail {

/// Collective. Fetches the ghosts of `u`, and sets each constrained entry from its masters. Its
/// storage then starts with its local values.
void complete(const SpaceArrays& space, Vector<double>& u);

/// Collective. A copy of `u` in double precision, on which `complete` was called.
template <class Number>
Vector<double> completed(const SpaceArrays& space, const Vector<Number>& u);

/// Collective. Downloads the local values of a vector.
template <class Number>
std::vector<double> local_values(const SpaceArrays& space, const Vector<Number>& u);

/// A function to compare with, for all components of a space or for the chosen ones alone. An empty
/// one counts as zero.
struct ExactFunction {
  PointFunction evaluate;
  int n_values = 0;
};

/// Collective. Integrates `components` of u - exact, or all if none is listed, with the default
/// rule of the next degree. `u` has been through `complete`. The seminorm uses only
/// `exact_gradient`, which gives [component][dim], and the rest only `exact_value`.
Integrals integrate(const SpaceArrays& space, const Vector<double>& u,
                    const ExactFunction& exact_value = {}, const ExactFunction& exact_gradient = {},
                    std::vector<int> components = {});

/// Collective. Sets the owned entries `dofs`, which ascend, or all if that is null, to the
/// function's values. Refuses a value that is not finite, and leaves `u` as it was.
template <class Number>
void interpolate(const SpaceArrays& space, const PointFunction& function,
                 const std::vector<LocalIndex>* dofs, Vector<Number>& u);

/// Collective. Refuses a discontinuous space, and named `groups` without a Dirichlet DoF anywhere.
void require_dirichlet_dofs(const SpaceArrays& space, const BoundaryGroups& groups,
                            std::size_t n_found);

template <class Number>
void set_stored_dirichlet_values(const SpaceArrays& space, Vector<Number>& u);

}  // namespace sumac::detail
