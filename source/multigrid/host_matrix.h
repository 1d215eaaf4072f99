#pragma once

// Sparse matrices as the host's libraries take and return them.

#include <vector>

#include "sumac/base/index_map.h"

namespace sumac::detail {

/// A sparse matrix in compressed rows.
template <class Number>
struct HostRows {
  std::vector<std::size_t> starts{0};
  std::vector<LocalIndex> columns;
  std::vector<Number> values;
};

/// Refers to one rank's share of a square matrix, which is the sum of all shares. Rows and columns
/// count the local entries of `map`. There is a row for each owned entry, and maybe for each ghost.
struct MatrixShare {
  const IndexMap* map;
  std::size_t n_rows;
  const std::size_t* starts;
  const LocalIndex* columns;
  const double* values;
};

inline MatrixShare share_of(const IndexMap& map, const HostRows<double>& rows) {
  return {&map, rows.starts.size() - 1, rows.starts.data(), rows.columns.data(),
          rows.values.data()};
}

/// The factors by which the owned rows and columns of a matrix have been multiplied. Both lists are
/// empty if there were none.
struct MatrixScaling {
  std::vector<double> rows;
  std::vector<double> columns;
};

/// An entry of a distributed matrix.
struct MatrixEntry {
  GlobalIndex row;
  GlobalIndex column;
  double value;
};

/// The entries of a share's rows from `begin` up to `end`.
inline std::vector<MatrixEntry> global_entries(const MatrixShare& share, std::size_t begin,
                                               std::size_t end) {
  std::vector<MatrixEntry> entries;
  entries.reserve(share.starts[end] - share.starts[begin]);
  for (std::size_t row = begin; row < end; ++row)
    for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k)
      entries.push_back(
          {share.map->to_global(row), share.map->to_global(share.columns[k]), share.values[k]});
  return entries;
}

}  // namespace sumac::detail
