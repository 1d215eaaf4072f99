#pragma once

#include <set>

#include "incidence.h"

namespace sumac::detail {

/// The number of entries of an ascending list that are below `value`.
SUMAC_FUNCTION LocalIndex count_below(LocalIndex value, const LocalIndex* list, LocalIndex length) {
  LocalIndex first = 0;
  for (; length > 32; length -= length / 2)
    if (list[first + length / 2] < value) first += length / 2;
  // A short list is counted faster than bisected, as that needs no branch.
  LocalIndex count = first;
  list += first;
  for (LocalIndex i = 0; i < length; ++i) count += list[i] < value ? 1 : 0;
  return count;
}

/// For each node, the ascending nodes that it couples with. Each list has room to grow.
struct Neighbors {
  DeviceArray<std::size_t> starts;
  DeviceArray<LocalIndex> lengths;
  DeviceArray<LocalIndex> nodes;

  SUMAC_FUNCTION LocalIndex* of(std::size_t node) const { return nodes.data() + starts(node); }

  SUMAC_FUNCTION void insert(std::size_t node, LocalIndex neighbor) const {
    LocalIndex* list = of(node);
    const LocalIndex place = count_below(neighbor, list, lengths(node));
    if (place < lengths(node) && list[place] == neighbor) return;
    for (LocalIndex i = lengths(node)++; i > place; --i) list[i] = list[i - 1];
    list[place] = neighbor;
  }
};

/// The rows and columns of a block, for each domain that adds to it.
using BlockSides = std::set<std::pair<const BlockSide*, const BlockSide*>>;

/// The pattern of a block with `n_nodes` rows of nodes. On the diagonal, each is its own neighbor.
Neighbors find_neighbors(std::size_t n_nodes, const BlockSides& sides, bool is_on_diagonal);

}  // namespace sumac::detail
