#pragma once

#include <unordered_map>
#include <vector>

#include "sumac/base/index_map.h"

namespace sumac::detail {

/// Says that a node or DoF is the weighted sum of its masters, plus an offset.
struct ConstraintRow {
  struct Master {
    GlobalIndex index;
    double weight;
  };
  std::vector<Master> masters;
  double offset = 0;
  bool is_hanging = false;
};

/// Rows by the global index of what they constrain.
using ConstraintRows = std::unordered_map<GlobalIndex, ConstraintRow>;

}  // namespace sumac::detail
