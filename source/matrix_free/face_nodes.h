#pragma once

#include "sumac/base/detail/polynomials.h"
#include "sumac/discretization/detail/arrays.h"

namespace sumac::detail {

/// Calls `visit(node)` for the local nodes of a face, in lexicographic order.
template <class Visit>
void for_each_node(const SpaceArrays& space, const BoundaryFace& face, const Visit& visit) {
  const int P = space.degree + 1;
  const int nodes_per_cell = power(P, space.mesh->dim);
  const int stride = power(P, face.face / 2);
  const LocalIndex* nodes = &space.cell_nodes[std::size_t{face.cell} * nodes_per_cell];
  for (int layer = face.face % 2 * (P - 1) * stride; layer < nodes_per_cell; layer += P * stride)
    for (int i = 0; i < stride; ++i) visit(nodes[layer + i]);
}

}  // namespace sumac::detail
