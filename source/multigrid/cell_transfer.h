#pragma once

#include "cell_shares.h"

namespace sumac::detail {

/// A rank's part of a transfer on hypercubes, by sum factorization on each fine cell. A lower
/// degree must be half of the fine one.
class CellTransfer {
 public:
  /// The highest degree at which the mesh can be coarsened.
  static constexpr int max_kept_degree = 3;

  explicit CellTransfer(const NestedCells& cells) : cells_(cells), shares_(cells) {}

  /// Writes the coarse function's value to each owned fine node.
  void prolongate(float* fine, const float* coarse) const;
  /// Writes the transpose of `prolongate`, applied to `fine`, to all coarse nodes.
  void restrict_defect(float* coarse, const float* fine) const;
  /// Writes the fine function's value to each coarse node, times the number of this rank's fine
  /// cells that contain the node. A null `fine` stands for the constant one, and gives those
  /// counts.
  void interpolate(float* coarse, const float* fine) const;

 private:
  NestedCells cells_;
  CellShares shares_;
};

}  // namespace sumac::detail
