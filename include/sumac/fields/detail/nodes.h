#pragma once

// Kernels that compute something for each node of a space. Cells that share a node may round
// differently, so the last of them decides, and results repeat bit for bit.

#include "sumac/fields/detail/grid_sampler.h"

namespace sumac::detail {

/// The owned nodes of a space, which must outlive this.
class OwnedNodes {
 public:
  explicit OwnedNodes(const SpaceArrays& space);

  std::size_t size() const { return last_cell_.size(); }
  CellNodeTable table() const { return cell_nodes_.table(); }

  /// The polynomials of `sampler`, whose grid has a point for each node, as [node][width]. Entries
  /// beyond its components are zero.
  DeviceArray<double> sample(GridSampler sampler, int width) const;

  /// The coordinates of all owned nodes, as [node][dim].
  DeviceArray<double> coordinates() const;
  /// The coordinates of some nodes, as [position in `nodes`][dim].
  DeviceArray<double> coordinates(const std::vector<LocalIndex>& nodes) const;

 private:
  const SpaceArrays* space_;
  SampleGrid grid_;
  DeviceCellNodes cell_nodes_;
  DeviceArray<LocalIndex> last_cell_;
};

}  // namespace sumac::detail
