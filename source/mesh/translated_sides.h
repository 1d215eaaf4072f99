#pragma once

#include "forest.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac::detail {

/// Collective. Throws an InputError unless the two sides of each periodic face are translates.
/// Kernels on faces need that, as they use the inner side's normal and tangents for both.
void require_translated_sides(const Forest& forest, const MeshArrays& mesh, const FacePairs& faces);

}  // namespace sumac::detail
