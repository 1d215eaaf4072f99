#pragma once

#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Calls `visit(node)` for the local nodes of a face, in lexicographic order.
template <class Visit>
void for_each_node(const SpaceArrays& space, const BoundaryFace& face, const Visit& visit) {
  const ElementLayout element = space.element();
  for (int i = 0; i < element.nodes_per_face(); ++i)
    visit(space.cell_nodes(face.cell, element.face_node(face.face, i)));
}

}  // namespace sumac::detail
