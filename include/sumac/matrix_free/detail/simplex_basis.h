#pragma once

#include "sumac/base/detail/device.h"

namespace sumac::detail {

/// Where things lie in the one array that tabulates a simplex's element at its quadrature points.
/// The shape functions have a row of each `kind`: 0 for the value, and 1 + d for derivative d.
struct SimplexTableLayout {
  int dim;
  int n_nodes;
  int n_points;

  /// The quadrature weights come first, and then the points' coordinates.
  constexpr SUMAC_FUNCTION int coordinate(int q, int d) const { return (1 + d) * n_points + q; }

  // A CPU streams through one table in both directions. A GPU has one for each, in which
  // neighbouring threads read neighbouring entries.
  constexpr SUMAC_FUNCTION int to_points(int q, int node, int kind) const {
    return on_gpu ? coordinate(q, dim) + (node * (dim + 1) + kind) * n_points
                  : coordinate(0, dim) + (q * n_nodes + node) * (dim + 1) + kind;
  }
  constexpr SUMAC_FUNCTION int to_nodes(int q, int node, int kind) const {
    return on_gpu ? to_points(0, n_nodes, 0) + (q * (dim + 1) + kind) * n_nodes + node
                  : to_points(q, node, kind);
  }

  constexpr int size() const { return to_nodes(n_points, 0, 0); }
};

/// The table of a color's simplices. It is too large to be copied into the functor.
template <class Number>
struct SimplexBasis {
  const Number* table;

  SUMAC_FUNCTION Number operator[](int place) const { return load_constant(table + place); }
  SUMAC_FUNCTION Number weight(int q) const { return (*this)[q]; }
};

}  // namespace sumac::detail
