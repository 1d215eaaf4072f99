#pragma once

#include <memory>
#include <vector>

#include "../base/exchange.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The cells of other ranks that the interior faces of a discontinuous space reach. Its vectors
/// have no ghosts, but the rows of a matrix need them. Any other space has no such cells.
class GhostCells {
 public:
  explicit GhostCells(const SpaceArrays& space) : space_(space) {
    if (!space.is_discontinuous()) return;
    for (const auto& side : space.faces->ghost_sides) cells_.push_back(side.cell);
    sort_unique(cells_);
  }

  std::size_t size() const { return cells_.size(); }

  /// The number of a `FacePair::outer` among our cells and then the ghost cells.
  LocalIndex local_cell(LocalIndex outer) const {
    const LocalIndex n_own = space_.mesh->n_cells;
    if (outer < n_own) return outer;
    return n_own + position_of(space_.faces->ghost_sides[outer - n_own].cell, cells_);
  }

  /// Collective. The layout with `entries_per_cell` for each of our cells, and for each ghost cell.
  std::shared_ptr<const IndexMap> layout(int entries_per_cell) const {
    std::vector<GlobalIndex> ghosts;
    ghosts.reserve(size() * entries_per_cell);
    for (const GlobalIndex cell : cells_)
      for (int i = 0; i < entries_per_cell; ++i) ghosts.push_back(cell * entries_per_cell + i);
    return std::make_shared<const IndexMap>(space_.index_map->communicator(),
                                            std::size_t{space_.mesh->n_cells} * entries_per_cell,
                                            std::move(ghosts));
  }

 private:
  const SpaceArrays& space_;
  std::vector<GlobalIndex> cells_;
};

/// Collective. The layout with a ghost for each DoF of another rank that our cells or faces reach.
inline std::shared_ptr<const IndexMap> with_ghost_cells(const SpaceArrays& space) {
  if (!space.is_discontinuous()) return space.index_map;
  return GhostCells(space).layout(space.element().dofs_per_cell());
}

}  // namespace sumac::detail
