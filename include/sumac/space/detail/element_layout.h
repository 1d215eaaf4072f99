#pragma once

#include "sumac/base/detail/polynomials.h"

namespace sumac::detail {

/// Where the nodes and DoFs of an element lie, for code that knows the element only at run time.
struct ElementLayout {
  int dim;
  int degree;
  int n_components;

  constexpr SUMAC_FUNCTION int n_nodes_1d() const { return degree + 1; }
  constexpr SUMAC_FUNCTION int nodes_per_cell() const { return power(degree + 1, dim); }
  constexpr SUMAC_FUNCTION int nodes_per_face() const { return power(degree + 1, dim - 1); }
  constexpr SUMAC_FUNCTION int dofs_per_cell() const { return nodes_per_cell() * n_components; }

  /// The cell's number for node `i` of a face, whose nodes count in lexicographic order too.
  constexpr SUMAC_FUNCTION int face_node(int face, int i) const {
    const int stride = power(degree + 1, face / 2);
    return i % stride + stride * (face % 2 * degree + i / stride * (degree + 1));
  }
};

}  // namespace sumac::detail
