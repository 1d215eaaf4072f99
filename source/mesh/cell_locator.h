#pragma once

#include <algorithm>

#include "../base/exchange.h"
#include "forest.h"

namespace sumac::detail {

/// Finds the cell of a forest that holds the first corner of a given cell. That may come from any
/// forest on the same roots.
class CellLocator {
 public:
  /// Collective.
  explicit CellLocator(const Forest& forest)
      : keys_(forest.keys), owners_(forest.comm, keys_.empty() ? nullptr : keys_.data()) {}

  /// The rank that owns the cell at the first corner of `key`.
  int operator()(const CellKey& key) const { return owners_(first_corner(key)); }

  /// The local index of the cell at the first corner of `key`. Only its owner may call this.
  std::size_t local_cell(const CellKey& key) const {
    return std::upper_bound(keys_.begin(), keys_.end(), first_corner(key)) - keys_.begin() - 1;
  }

 private:
  /// A key that sorts behind every cell that starts where `key` does.
  static CellKey first_corner(const CellKey& key) {
    return {key.path, key.tree, CellKey::path_bits};
  }

  const std::vector<CellKey>& keys_;
  Owners<CellKey> owners_;
};

}  // namespace sumac::detail
