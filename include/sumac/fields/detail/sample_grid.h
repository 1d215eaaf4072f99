#pragma once

// The points of the reference cell at which fields are sampled, and an element's basis there.
//
// A grid consists of lines: its point `line + n_lines * k` is the k-th of that line. In a hypercube
// they run along the last reference direction. A simplex has no tensor structure, so all its points
// count as one line, and so do its nodes. The same kernels then serve both families.

#include <vector>

#include "sumac/base/detail/cell_rule.h"
#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

struct SampleGrid {
  static SampleGrid of_rule(const CellRule& rule, int dim);
  /// The nodes of the element of a degree.
  static SampleGrid of_nodes(ReferenceCell cell, int degree);
  /// Equally spaced points, as many as `of_nodes` has and in the same order.
  static SampleGrid evenly_spaced(ReferenceCell cell, int degree);

  /// Moves each point by a fraction of its way to the center of the cell.
  void shrink(double fraction);

  int points_per_line() const {
    return static_cast<int>(cell.is_simplex() ? points.size() : points_1d.size());
  }
  int n_lines() const { return cell.is_simplex() ? 1 : power(points_per_line(), cell.dim - 1); }
  int n_points() const { return n_lines() * points_per_line(); }

  ReferenceCell cell;
  std::vector<double> points_1d;  ///< The coordinates along each axis of a hypercube.
  std::vector<Point<3>> points;   ///< The points in a simplex.
};

/// The shape functions of a line's nodes at its points. Tables are [point][node].
struct LineBasis {
  int n_nodes;
  int n_points;
  const double* values;
  /// The derivatives along the first, the middle and the last reference direction. A hypercube's
  /// line has only the last.
  const double* slopes[3];
  /// For each point of a simplex, the node with the largest weight. Null on hypercubes.
  const int* anchors;

  SUMAC_FUNCTION bool is_simplex() const { return anchors != nullptr; }

  /// The value at point `k`. It sums over differences to the anchor, or else to the first node.
  /// That keeps constants exact, so a point on a face in the plane x = 0 never has x < 0.
  template <class Value>
  SUMAC_FUNCTION Value interpolate(int k, const Value* nodes, int stride) const {
    const Value anchor = nodes[is_simplex() ? anchors[k] * stride : 0];
    Value sum = 0;
    if (is_simplex()) sum = values[k * n_nodes] * (nodes[0] - anchor);
    for (int i = 1; i < n_nodes; ++i) sum += values[k * n_nodes + i] * (nodes[i * stride] - anchor);
    return sum + anchor;
  }
};

/// Keeps the tables of a `LineBasis` on the device.
class GridBasis {
 public:
  GridBasis(const SampleGrid& grid, int degree);

  const LineBasis& line() const { return line_; }

 private:
  DeviceArray<double> tables_;
  DeviceArray<int> anchors_;
  LineBasis line_{};
};

}  // namespace sumac::detail
