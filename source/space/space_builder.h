#pragma once

#include <memory>

#include "../mesh/mesh_state.h"
#include "boundary_dofs.h"

namespace sumac::detail {

/// Collective. Throws unless such a space is supported, and fits the indices of each rank.
void check_element(const MeshState& mesh, int degree, int n_components);

/// Collective. Builds all of a space but its Dirichlet flags. `rows` are for owned DoFs, and take
/// the place of those in `nodes`.
SpaceArrays connect_nodes(const MeshState& mesh, int degree, int n_components, Nodes nodes,
                          ConstraintRows rows);

/// Collective. The space with the mesh's own constraints, and Dirichlet conditions.
std::shared_ptr<const SpaceArrays> build_space(const MeshState& mesh, int degree, int n_components,
                                               const DirichletPlaces& dirichlet);

/// Collective. The space whose cells share no nodes. Refuses what `check_element` does, and
/// simplices.
SpaceArrays build_discontinuous_space(const MeshState& mesh, int degree, int n_components);

}  // namespace sumac::detail
