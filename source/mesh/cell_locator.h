#pragma once

#include <algorithm>

#include "../base/exchange.h"
#include "forest.h"

namespace sumac::detail {

/// Finds the cell of a forest that holds the first corner of a cell of another, on the same roots.
class CellLocator {
 public:
  /// Collective.
  explicit CellLocator(const Forest& forest)
      : keys_(forest.keys), owners_(forest.comm, keys_.empty() ? nullptr : keys_.data()) {}

  /// The owner of that cell.
  int operator()(const CellKey& key) const { return owners_(first_corner(key)); }

  /// Its place among the cells of its owner, who alone may ask.
  std::size_t local_cell(const CellKey& key) const {
    return std::upper_bound(keys_.begin(), keys_.end(), first_corner(key)) - keys_.begin() - 1;
  }

 private:
  /// Sorts behind every cell that starts where this one does.
  static CellKey first_corner(const CellKey& key) {
    return {key.path, key.tree, CellKey::path_bits};
  }

  const std::vector<CellKey>& keys_;
  Owners<CellKey> owners_;
};

}  // namespace sumac::detail
