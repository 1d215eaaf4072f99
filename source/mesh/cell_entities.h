#pragma once

#include "cell_key.h"
#include "reference_entities.h"
#include "sumac/base/index_map.h"
#include "trees.h"

namespace sumac::detail {

/// Numbers each vertex, edge, face and interior of a rank's cells once, in the order in which the
/// cells first touch them. Nodes of any degree follow from that.
///
/// Only cells of one level share an edge or a face. The halves of a coarser cell's edge, and the
/// vertex between them, are entities of their own.
struct CellEntities {
  CellEntities(const ReferenceCell& cell, const std::vector<CellKey>& keys, const Trees& trees);

  std::size_t place(std::size_t cell, int entity) const { return cell * per_cell + entity; }

  int per_cell;
  /// The number and the orientation of each entity of each cell, as [cell][per_cell].
  std::vector<LocalIndex> numbers;
  std::vector<Orientation> orientations;
  /// For each number, the entity's dimension.
  std::vector<std::uint8_t> dimensions;
};

/// The order in which a hypercube numbers its new nodes, as lexicographic indices. The nodes on its
/// upper sides come first, sorted by the Gray code of the sides that they lie on. So what a later
/// cell shares with it is nearly contiguous, which saves memory traffic when the two do not run
/// together. Checkpoints store entities in this order, so another one needs a step in `NodeOrder`.
std::vector<int> numbering_order(int dim, int degree);

}  // namespace sumac::detail
