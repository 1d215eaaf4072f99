#include "sparsity_pattern.h"

namespace sumac::detail {
namespace {

/// Lists a node's neighbors in one domain or, with `only_counts`, reserves room for them.
struct FindNeighbors {
  BlockSide rows;
  BlockSide columns;
  Neighbors neighbors;
  bool only_counts;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    std::size_t count = 0;
    rows.incidence.for_each_slot(
        node, 0, rows.incidence.n_cells(), [&](LocalIndex /*slot*/, std::size_t cell) {
          const LocalIndex* stored = columns.incidence.nodes_of(cell);
          for (LocalIndex i = 0; i < columns.incidence.nodes_per_cell; ++i)
            columns.free_dofs.for_each_node(stored[i], [&](LocalIndex neighbor) {
              if (only_counts)
                ++count;
              else
                neighbors.insert(node, neighbor);
            });
        });
    if (only_counts) neighbors.starts(node) += count;
  }
};

}  // namespace

Neighbors find_neighbors(std::size_t n_nodes, const BlockSides& sides, bool is_on_diagonal) {
  Neighbors neighbors{allocate<std::size_t>("neighbor_starts", n_nodes),
                      DeviceArray<LocalIndex>("neighbor_counts", n_nodes),
                      {}};
  // Every node has room for itself, so that constrained rows have a diagonal entry too.
  Kokkos::deep_copy(neighbors.starts, 1);
  for (const auto& [rows, columns] : sides)
    for_each_index("count_neighbors", n_nodes, FindNeighbors{*rows, *columns, neighbors, true});
  neighbors.nodes = allocate<LocalIndex>("neighbors", to_starts(neighbors.starts));
  for_each_index(
      "list_neighbors", is_on_diagonal ? n_nodes : 0,
      KOKKOS_LAMBDA(std::size_t node) { neighbors.insert(node, node); });
  for (const auto& [rows, columns] : sides)
    for_each_index("list_neighbors", n_nodes, FindNeighbors{*rows, *columns, neighbors, false});
  return neighbors;
}

}  // namespace sumac::detail
