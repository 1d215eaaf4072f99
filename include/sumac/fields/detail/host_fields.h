#pragma once

// Finite-element functions as plain arrays on the host. "Local values" are the owned and ghost
// entries of a vector, with the constrained ones filled in. Anything after them is ignored.

#include <functional>
#include <string>
#include <vector>

#include "sumac/mesh/boundary_groups.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The coordinates of the owned nodes, as [node][dim].
std::vector<double> owned_node_coordinates(const SpaceArrays& space);

/// The owned DoFs whose flag is 1, in ascending order.
std::vector<LocalIndex> flagged_dofs(const SpaceArrays& space,
                                     const std::vector<std::uint8_t>& flags);

/// Collective. The owned Dirichlet DoFs that lie on the boundary groups, in ascending order. An
/// empty list of groups gives all owned Dirichlet DoFs.
std::vector<LocalIndex> owned_dirichlet_dofs(const SpaceArrays& space,
                                             const BoundaryGroups& groups = {});

/// Collective. Turns owned values into local ones: fetches the ghosts, and sets each hanging,
/// periodic or user-constrained entry from its masters.
std::vector<double> to_local_values(const SpaceArrays& space, std::vector<double> owned_values);

/// Writes a function's value at `x`, as [component], or its gradient, as [component][dim].
using HostFunction = std::function<void(const double* x, double* result)>;

struct Integrals {
  std::vector<double> integral;  ///< The integral of each component.
  double l2_norm = 0;
  double h1_seminorm = 0;
};

}  // namespace sumac::detail
