#pragma once

#include "forest.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac::detail {

/// Collective. Gives each face between two cells to one rank.
FacePairs pair_faces(const Forest& forest, const MeshArrays& mesh);

}  // namespace sumac::detail
