#pragma once

#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

namespace sumac::detail {

/// The extents of a dataset after the first, which counts its rows. None is zero.
using RowShape = std::vector<std::size_t>;

inline std::size_t entries_per_row(const RowShape& row) {
  return std::accumulate(row.begin(), row.end(), std::size_t{1}, std::multiplies<>());
}

}  // namespace sumac::detail
