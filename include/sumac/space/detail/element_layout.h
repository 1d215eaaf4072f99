#pragma once

#include "sumac/base/detail/reference_cell.h"

namespace sumac::detail {

/// Where the nodes and DoFs of an element lie, for code that knows the element only at run time.
struct ElementLayout {
  int dim;
  int degree;
  int n_components;
  CellFamily family;

  constexpr SUMAC_FUNCTION ReferenceCell cell() const { return {family, dim}; }
  /// The number of nodes along an edge.
  constexpr SUMAC_FUNCTION int n_nodes_1d() const { return degree + 1; }
  constexpr SUMAC_FUNCTION int nodes_per_cell() const { return cell().n_nodes(degree); }
  constexpr SUMAC_FUNCTION int nodes_per_face() const { return cell().face().n_nodes(degree); }
  constexpr SUMAC_FUNCTION int dofs_per_cell() const { return nodes_per_cell() * n_components; }

  /// The cell's number for node `i` of a face, whose nodes count in lexicographic order too.
  constexpr SUMAC_FUNCTION int face_node(int face, int i) const {
    return cell().face_node(degree, face, i);
  }
};

}  // namespace sumac::detail
