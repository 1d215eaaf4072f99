#pragma once

#include <vector>

#include "entities.h"

namespace sumac::detail {

/// Numbers vertices, edges and faces in the order of their arrival, given their sorted corners.
///
/// Each vertex heads a short list of the entities whose highest corner it is. So neighboring cells
/// touch neighboring memory, where a hash table would miss the cache for each entity.
class EntityTable {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// Makes room for about `n_per_cell` entities for each cell.
  EntityTable(std::size_t n_cells, int n_per_cell) {
    std::size_t n_lists = 16;
    while (n_lists < 4 * n_cells) n_lists *= 2;
    heads_.assign(n_lists, none);
    entries_.reserve(n_cells * (n_per_cell + 1));
  }

  std::uint32_t size() const { return entries_.size(); }

  /// The entity's number, or `none`.
  std::uint32_t find(const Corners& corners) const {
    std::uint32_t number = heads_[list_of(corners)];
    while (number != none && !entries_[number].has(corners)) number = entries_[number].next;
    return number;
  }

  /// The entity's number, which is the old `size()` if it is new.
  std::uint32_t insert(const Corners& corners) {
    if (const std::uint32_t number = find(corners); number != none) return number;
    std::uint32_t& head = heads_[list_of(corners)];
    entries_.push_back({corners, head});
    return head = size() - 1;
  }

 private:
  struct Entry {
    Corners corners;
    std::uint32_t next;

    bool has(const Corners& other) const {
      return corners[0] == other[0] && corners[1] == other[1] && corners[2] == other[2] &&
             corners[3] == other[3];
    }
  };

  std::size_t list_of(const Corners& corners) const {
    // A vertex is the highest of a dozen triangles, so they get several lists.
    if (corners[2] != no_vertex && corners[3] == no_vertex)
      return (std::size_t{corners[2]} * 16 + (corners[0] + corners[1]) % 16) & (heads_.size() - 1);
    const int dim = (corners[1] != no_vertex) + (corners[2] != no_vertex);
    return (std::size_t{corners[(1 << dim) - 1]} * 3 + dim) & (heads_.size() - 1);
  }

  std::vector<std::uint32_t> heads_;
  std::vector<Entry> entries_;
};

}  // namespace sumac::detail
