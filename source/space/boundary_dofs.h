#pragma once

#include <cstdint>
#include <vector>

#include "sumac/mesh/boundary_groups.h"
#include "sumac/space/detail/space_arrays.h"
#include "sumac/space/dirichlet.h"

namespace sumac::detail {

/// For each of a mesh's boundary faces, a flag for each component.
using FaceFlags = std::vector<std::uint8_t>;

/// Where each component is prescribed.
struct DirichletPlaces {
  FaceFlags faces;
  /// For each of the mesh's node groups, a flag for each component. It may be empty for none.
  std::vector<std::uint8_t> node_groups{};
};

/// The faces and node groups that `dirichlet` names. Throws if a group or a component does not
/// exist.
DirichletPlaces dirichlet_places(const MeshArrays& mesh, int n_components,
                                 const Dirichlet& dirichlet);

/// All components on some boundary groups and node groups. The whole boundary has no node groups.
/// Throws if a group does not exist.
DirichletPlaces places_in(const MeshArrays& mesh, int n_components, const BoundaryGroups& groups);

/// Collective. Flags the local DoFs that determine a function at the places of all ranks:
/// those that lie there, with masters in the place of the constrained ones.
std::vector<std::uint8_t> dofs_at(const SpaceArrays& space, const DirichletPlaces& places);

/// Collective. Throws if the places have a lone vertex that hangs. Prescribing it would fix the
/// whole edge or face of the coarser cell.
void refuse_hanging_pins(const SpaceArrays& space, const DirichletPlaces& places);

}  // namespace sumac::detail
