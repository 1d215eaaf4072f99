#pragma once

#include <cstdint>
#include <vector>

#include "sumac/base/index_map.h"
#include "sumac/base/macros.h"

namespace sumac::detail {

/// Reads a `CellNodes` on the host or, with pointers to copies of its arrays, on the device.
struct CellNodeTable {
  int nodes_per_cell;
  int entries_per_cell;
  const LocalIndex* entries;
  const std::uint8_t* orientations;
  const std::uint16_t* entry_of_node;
  const std::uint16_t* offsets;

  SUMAC_FUNCTION LocalIndex operator()(std::size_t cell, int node) const {
    if (entries_per_cell == nodes_per_cell) return entries[cell * nodes_per_cell + node];
    const std::size_t entry = cell * entries_per_cell + entry_of_node[node];
    return entries[entry] + offsets[orientations[entry] * nodes_per_cell + node];
  }
};

/// The local nodes of each cell. They are either listed one by one, or compressed to the first node
/// on each vertex, edge, face and interior, whose other nodes are numbered consecutively from
/// there.
struct CellNodes {
  int nodes_per_cell = 1;
  int entries_per_cell = 1;
  /// Node numbers as [cell][entries_per_cell].
  std::vector<LocalIndex> entries;

  // These three are empty if the nodes are listed one by one.
  /// For each of `entries`, the orientation of that edge or face in the cell, from 0 to 7.
  std::vector<std::uint8_t> orientations;
  /// For each node of a cell, which of the cell's entries is the first node of its entity.
  std::vector<std::uint16_t> entry_of_node;
  /// The offset of each node from that entry, as [orientation][node].
  std::vector<std::uint16_t> offsets;

  std::size_t n_cells() const { return entries.size() / entries_per_cell; }
  CellNodeTable table() const {
    return {nodes_per_cell,      entries_per_cell,     entries.data(),
            orientations.data(), entry_of_node.data(), offsets.data()};
  }
  LocalIndex operator()(std::size_t cell, int node) const { return table()(cell, node); }

  /// All nodes as [cell][nodes_per_cell]. This is a host loop over all of them, so prefer `table`.
  std::vector<LocalIndex> expanded() const {
    std::vector<LocalIndex> nodes;
    nodes.reserve(n_cells() * nodes_per_cell);
    for (std::size_t cell = 0; cell < n_cells(); ++cell)
      for (int node = 0; node < nodes_per_cell; ++node) nodes.push_back((*this)(cell, node));
    return nodes;
  }
};

}  // namespace sumac::detail
