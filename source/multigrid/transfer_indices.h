#pragma once

// The indices of a `Transfer`, which kernels build. `CellTransfer` describes their layout.

#include "cell_transfer.h"
#include "grouping.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

/// Collective. The layout of a space, with the remote nodes of `cells` among its ghosts.
std::shared_ptr<const IndexMap> with_remote_nodes(const SpaceArrays& coarse,
                                                  const CoarseCells& cells);

/// The nodes of each cell. Each owned one is foreign to all but the first cell that has it.
DeviceArray<LocalIndex> claim_fine_nodes(const SpaceArrays& fine);

/// The nodes of the coarse cell around each fine one, as `map` numbers them.
DeviceArray<LocalIndex> nodes_of_parents(std::size_t n_fine_cells, const SpaceArrays& coarse,
                                         const CoarseCells& cells, const IndexMap& map);

DeviceArray<std::uint8_t> child_numbers(const CoarseCells& cells);

/// For each node of `map`, the places in `coarse_nodes` that name it, spare lanes apart.
ItemsByKey places_by_node(const CellTransfer& cells, const ElementLayout& coarse,
                          const IndexMap& map);

}  // namespace sumac::detail
