#pragma once

#include "grouping.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// A rank's part of the transfer from a discontinuous space to the continuous one of its degree.
/// Each discontinuous node lies on a continuous one, so values are only copied or summed.
class NodeTransfer {
 public:
  NodeTransfer(const SpaceArrays& discontinuous, const SpaceArrays& continuous);

  /// These three are as in `CellTransfer`. Where the function jumps, `interpolate` leads to the
  /// mean of all sides.
  void prolongate(float* fine, const float* coarse) const;
  void restrict_defect(float* coarse, const float* fine) const;
  void interpolate(float* coarse, const float* fine) const;

 private:
  std::size_t n_components_;
  /// For each discontinuous node, the continuous one at its place.
  DeviceArray<LocalIndex> coarse_nodes_;
  /// For each owned and ghost continuous node, the discontinuous ones at its place.
  ItemsByKey fine_nodes_;
};

}  // namespace sumac::detail
