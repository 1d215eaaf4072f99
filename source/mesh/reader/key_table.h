#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "mesh/entities.h"
#include "mesh/reader/mesh_file.h"

namespace sumac::detail::reader {

using Key = Corners;

/// The key of the edge or face `part`, on which all its elements agree: its vertices, ascending,
/// and padded with `none`.
inline Key key_of(const ElementShape& shape, const Index* nodes, Mask part) {
  Key key{none, none, none, none};
  for (int v = 0, n = 0; v < shape.n_vertices(); ++v)
    if (contains(part, shape.vertices[v])) key[n++] = nodes[v];
  return sorted(key);
}

/// Numbers keys in the order of their arrival. It probes one flat array, since a mesh has millions
/// of edges and std::unordered_map would allocate for each.
class KeyTable {
 public:
  /// The key's number, and whether it is new.
  std::pair<Index, bool> insert(const Key& key) {
    if (2 * keys_.size() >= slots_.size()) {
      slots_.assign(4 * slots_.size(), none);
      for (Index i = 0; i < keys_.size(); ++i) slots_[slot_of(keys_[i])] = i;
    }
    Index& number = slots_[slot_of(key)];
    if (number != none) return {number, false};
    number = keys_.size();
    keys_.push_back(key);
    return {number, true};
  }

 private:
  std::size_t slot_of(const Key& key) const {
    std::uint64_t hash = 0;
    for (const Index entry : key) {
      hash = (hash + entry) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 32;
    }
    for (;; ++hash) {
      const std::size_t slot = hash & (slots_.size() - 1);
      if (slots_[slot] == none) return slot;
      const Key& held = keys_[slots_[slot]];
      if (held[0] == key[0] && held[1] == key[1] && held[2] == key[2] && held[3] == key[3])
        return slot;
    }
  }

  std::vector<Key> keys_;
  std::vector<Index> slots_ = std::vector<Index>(16, none);
};

}  // namespace sumac::detail::reader
