#pragma once

// The nodes of a cell in the coordinates of one of its faces, the last of which leads into the
// cell. The nodes count in lexicographic order, so those on the face come first. On a simplex, that
// last coordinate runs from the face's first vertex to the vertex opposite the face.

#include <vector>

#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Calls `visit(node)` for the local nodes on a face.
template <class Visit>
void for_each_node(const SpaceArrays& space, const BoundaryFace& face, const Visit& visit) {
  const ElementLayout element = space.element();
  for (int i = 0; i < element.nodes_per_face(); ++i)
    visit(space.cell_nodes(face.cell, element.face_node(face.face, i)));
}

/// The cell's own numbers of the nodes, as [face][node].
std::vector<std::vector<int>> nodes_behind_faces(ReferenceCell cell, int degree);

/// The weights that give the derivative along the last coordinate at a node of the face. On a
/// hypercube they are for the line of nodes behind it. On a simplex they are [face node][node].
std::vector<double> inward_slopes(ReferenceCell cell, int degree);

}  // namespace sumac::detail
