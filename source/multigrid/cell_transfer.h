#pragma once

#include "sumac/matrix_free/color.h"

namespace sumac::detail {

/// The part of a transfer that works on each fine cell and the coarse cell around it. Either the
/// degree is halved, or it stays and the mesh is coarser.
///
/// Arrays are stored as [batch][node][lane], with the cells in the order of the mesh.
struct CellTransfer {
  /// Set in `fine_nodes` wherever the node is left to another cell or rank.
  static constexpr LocalIndex foreign_bit = LocalIndex{1} << 31;

  /// The highest degree at which the mesh can be coarsened.
  static constexpr int max_kept_degree = 3;

  int dim = 0;
  int fine_degree = 0;
  int coarse_degree = 0;
  int n_components = 0;
  std::uint32_t n_cells = 0;
  DeviceArray<LocalIndex> fine_nodes;
  DeviceArray<LocalIndex> coarse_nodes;
  /// As in `CoarseCells`, for each lane of each batch. Empty on the same mesh.
  DeviceArray<std::uint8_t> child;
  /// Each cell's share of a coarse vector, for one component after the other.
  DeviceArray<float> shares;

  /// Adds the coarse function's value to each owned fine node.
  void prolongate_and_add(float* fine, const float* coarse) const;
  /// Writes the `shares` of the transpose of that, applied to `minuend - subtrahend`.
  void restrict_difference(const float* minuend, const float* subtrahend) const;
  /// Writes the fine function's values at the coarse nodes that lie in the cell, and zero at the
  /// others. A null pointer stands for the function one.
  void interpolate(const float* fine) const;
};

}  // namespace sumac::detail
