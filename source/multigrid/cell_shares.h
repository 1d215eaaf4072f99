#pragma once

#include "grouping.h"
#include "nested_cells.h"

namespace sumac::detail {

/// Each fine cell's contribution to a coarse vector, stored apart so that no two cells write to the
/// same entry.
class CellShares {
 public:
  explicit CellShares(const NestedCells& cells);

  /// The shares in the order of `NestedCells::coarse_nodes`, for one component after the other.
  const DeviceArray<float>& values() const { return values_; }

  /// Sets each coarse node to the sum of that node's shares.
  void sum_into(float* coarse) const;

 private:
  std::size_t n_components_;
  /// For each coarse node, the places of its shares.
  ItemsByKey places_;
  DeviceArray<float> values_;
};

}  // namespace sumac::detail
