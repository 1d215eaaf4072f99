#include "nested_cells.h"

#include <algorithm>

#include "../base/exchange.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/matrix_free/detail/device_cell_nodes.h"

namespace sumac::detail {
namespace {

constexpr std::size_t float_lanes = Simd<float>::width;

/// Writes `entry(cell, i)` as [batch][i][lane]. A GPU thread writes one entry, and a CPU thread a
/// whole batch, which saves it the divisions.
template <class Entry>
struct FillBatches {
  Entry entry;
  std::size_t n_cells;
  int n_per_cell;
  LocalIndex padding;
  LocalIndex* packed;

  SUMAC_FUNCTION void operator()(std::size_t task) const {
    if constexpr (on_gpu) {
      packed[task] = entry(task / n_per_cell, task % n_per_cell);
    } else {
      for (std::size_t lane = 0, cell = task * float_lanes; lane < float_lanes; ++lane, ++cell)
        for (int i = 0; i < n_per_cell; ++i)
          packed[(task * n_per_cell + i) * float_lanes + lane] =
              cell < n_cells ? entry(cell, i) : padding;
    }
  }
};

template <class Entry>
DeviceArray<LocalIndex> in_batches(const char* label, std::size_t n_cells, int n_per_cell,
                                   LocalIndex padding, const Entry& entry) {
  const std::size_t n_batches = divide_rounding_up(n_cells, float_lanes);
  auto packed = allocate<LocalIndex>(label, n_batches * n_per_cell * float_lanes);
  for_each_index(label, on_gpu ? packed.size() : n_batches,
                 FillBatches<Entry>{entry, n_cells, n_per_cell, padding, packed.data()});
  return packed;
}

/// Finds the lowest-numbered cell around each owned node.
struct ClaimNodes {
  CellNodeTable nodes;
  LocalIndex n_owned;
  LocalIndex* first_cells;
  bool is_serial;

  SUMAC_FUNCTION void operator()(std::size_t index) const {
    const LocalIndex cell = index;
    for (int i = 0; i < nodes.nodes_per_cell; ++i) {
      const LocalIndex node = nodes(cell, i);
      if (node >= n_owned) continue;
      if (is_serial)
        first_cells[node] = cell < first_cells[node] ? cell : first_cells[node];
      else
        Kokkos::atomic_fetch_min(first_cells + node, cell);
    }
  }
};

struct ClaimedNode {
  CellNodeTable nodes;
  LocalIndex n_owned;
  const LocalIndex* first_cells;

  SUMAC_FUNCTION LocalIndex operator()(std::size_t cell, int i) const {
    const LocalIndex node = nodes(cell, i);
    return node < n_owned && first_cells[node] == cell ? node : node | NestedCells::foreign_bit;
  }
};

struct NodeOfParent {
  CellNodeTable nodes;
  LocalIndex n_own_cells;
  LocalIndex n_owned_nodes;
  /// The coarse cell around each fine one. Null on the same mesh.
  const LocalIndex* parents;
  /// The new numbers of the space's ghost nodes, and of the remote nodes.
  const LocalIndex* ghosts;
  const LocalIndex* remote;

  SUMAC_FUNCTION LocalIndex operator()(std::size_t cell, int i) const {
    const std::size_t parent = parents ? parents[cell] : cell;
    if (parent >= n_own_cells) return remote[(parent - n_own_cells) * nodes.nodes_per_cell + i];
    const LocalIndex node = nodes(parent, i);
    return node < n_owned_nodes ? node : ghosts[node - n_owned_nodes];
  }
};

/// The nodes of each cell. An owned node has the `foreign_bit` in all but the first cell that has
/// it.
DeviceArray<LocalIndex> claim_fine_nodes(const SpaceArrays& fine) {
  const DeviceCellNodes nodes(fine.cell_nodes);
  const LocalIndex n_owned = fine.index_map->n_owned() / fine.n_components;
  const auto first_cells = allocate<LocalIndex>("first_cells", n_owned);
  Kokkos::deep_copy(first_cells, std::numeric_limits<LocalIndex>::max());
  for_each_index(
      "claim_nodes", fine.mesh->n_cells,
      ClaimNodes{nodes.table(), n_owned, first_cells.data(), ExecutionSpace().concurrency() == 1});
  auto packed =
      in_batches("transfer_fine_nodes", fine.mesh->n_cells, fine.element().nodes_per_cell(),
                 NestedCells::foreign_bit, ClaimedNode{nodes.table(), n_owned, first_cells.data()});
  ExecutionSpace().fence();  // The kernel reads arrays that end here.
  return packed;
}

/// The nodes of the coarse cell around each fine one, as `map` numbers them.
DeviceArray<LocalIndex> nodes_of_parents(std::size_t n_fine_cells, const SpaceArrays& coarse,
                                         const CoarseCells& cells, const IndexMap& map) {
  const IndexMap& own_map = *coarse.index_map;
  const int n = coarse.n_components;
  std::vector<LocalIndex> ghosts;
  for (std::size_t dof = own_map.n_owned(); dof < own_map.n_local(); dof += n)
    ghosts.push_back(map.to_local(own_map.to_global(dof)) / n);
  std::vector<LocalIndex> remote(cells.remote_nodes.size());
  for (std::size_t i = 0; i < remote.size(); ++i)
    remote[i] = map.to_local(cells.remote_nodes[i] * n) / n;

  const DeviceCellNodes nodes(coarse.cell_nodes);
  const auto parents = borrow("parents", cells.parent);
  const auto ghost_numbers = borrow("ghost_numbers", ghosts);
  const auto remote_numbers = borrow("remote_numbers", remote);
  auto packed =
      in_batches("transfer_coarse_nodes", n_fine_cells, coarse.element().nodes_per_cell(), 0,
                 NodeOfParent{nodes.table(), static_cast<LocalIndex>(coarse.mesh->n_cells),
                              static_cast<LocalIndex>(map.n_owned() / n),
                              cells.parent.empty() ? nullptr : parents.data(), ghost_numbers.data(),
                              remote_numbers.data()});
  ExecutionSpace().fence();  // The kernel reads arrays that end here.
  return packed;
}

DeviceArray<std::uint8_t> child_numbers(const CoarseCells& cells) {
  std::vector<std::uint8_t> padded = cells.child;
  padded.resize(divide_rounding_up(padded.size(), float_lanes) * float_lanes,
                CoarseCells::same_cell);
  return upload("transfer_child", padded);
}

}  // namespace

std::shared_ptr<const IndexMap> with_remote_nodes(const SpaceArrays& coarse,
                                                  const CoarseCells& cells) {
  const IndexMap& map = *coarse.index_map;
  const GlobalIndex end = map.first_owned() + static_cast<GlobalIndex>(map.n_owned());
  std::vector<GlobalIndex> ghosts;
  for (std::size_t dof = map.n_owned(); dof < map.n_local(); ++dof)
    ghosts.push_back(map.to_global(dof));
  for (const GlobalIndex node : cells.remote_nodes)
    if (const GlobalIndex dof = node * coarse.n_components; dof < map.first_owned() || dof >= end)
      for (int c = 0; c < coarse.n_components; ++c) ghosts.push_back(dof + c);
  sort_unique(ghosts);
  return std::make_shared<IndexMap>(map.communicator(), map.n_owned(), std::move(ghosts));
}

NestedCells::NestedCells(const SpaceArrays& fine_space, const SpaceArrays& coarse_space,
                         const CoarseCells& cells, const IndexMap& map)
    : fine(fine_space.element()),
      coarse(coarse_space.element()),
      n_cells(fine_space.mesh->n_cells),
      n_owned_fine_nodes(fine_space.index_map->n_owned() / fine.n_components),
      n_coarse_nodes(map.n_local() / coarse.n_components),
      fine_nodes(claim_fine_nodes(fine_space)),
      coarse_nodes(nodes_of_parents(n_cells, coarse_space, cells, map)),
      child(child_numbers(cells)) {}

}  // namespace sumac::detail
