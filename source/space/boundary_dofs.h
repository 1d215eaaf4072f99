#pragma once

#include <cstdint>
#include <vector>

#include "sumac/space/detail/space_arrays.h"
#include "sumac/space/dirichlet.h"

namespace sumac::detail {

/// For each of a mesh's boundary faces, a flag for each component.
using FaceFlags = std::vector<std::uint8_t>;

/// Throws if a group or a component does not exist.
FaceFlags selected_faces(const MeshArrays& mesh, int n_components, const Dirichlet& dirichlet);

/// Collective. Flags the local DoFs that determine a function on the selected faces of all ranks:
/// those on the faces, with masters in the place of the constrained ones.
std::vector<std::uint8_t> dofs_on_faces(const SpaceArrays& space, const FaceFlags& is_selected);

}  // namespace sumac::detail
