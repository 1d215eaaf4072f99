#pragma once

// Which cells or faces add to each row of a matrix, once constraints are resolved.

#include "../space/ghost_cells.h"
#include "cell_matrices.h"
#include "grouping.h"

namespace sumac::detail {

/// Resolves the nodes that a vector stores, hanging and periodic ones too, into free DoFs.
struct FreeDofs {
  explicit FreeDofs(const SpaceArrays& space)
      : n_components(space.n_components),
        n_local_nodes(space.index_map->n_local() / n_components +
                      GhostCells(space).size() * space.element().nodes_per_cell()),
        is_dirichlet(borrow("is_dirichlet", space.is_dirichlet)),
        row_starts(borrow("constraint_starts", space.constraints.row_starts)),
        masters(borrow("constraint_masters", space.constraints.masters)),
        weights(borrow("constraint_weights", space.constraints.weights)) {}

  /// Calls `visit(node, component, weight)` for each free DoF in component c of a stored node.
  template <class Visit>
  SUMAC_FUNCTION void for_each(LocalIndex stored, LocalIndex c, const Visit& visit) const {
    const LocalIndex n = n_components;
    if (stored < n_local_nodes) {
      // The nodes of ghost cells have no Dirichlet flags.
      if (stored * n >= is_dirichlet.size() || is_dirichlet(stored * n + c) == 0)
        visit(stored, c, 1.0);
      return;
    }
    const std::size_t row = (stored - n_local_nodes) * n + c;
    for (std::size_t k = row_starts(row); k < row_starts(row + 1); ++k)
      if (is_dirichlet(masters(k)) == 0) visit(masters(k) / n, masters(k) % n, weights(k));
  }

  /// Calls `visit(node)` for the nodes of the free DoFs in all components of a stored node. A node
  /// may come twice.
  template <class Visit>
  SUMAC_FUNCTION void for_each_node(LocalIndex stored, const Visit& visit) const {
    LocalIndex last = n_local_nodes;
    for (LocalIndex c = 0; c < n_components; ++c)
      for_each(stored, c, [&](LocalIndex node, LocalIndex /*component*/, double /*weight*/) {
        if (node != last) visit(node);
        last = node;
      });
  }

  LocalIndex n_components;
  LocalIndex n_local_nodes;
  DeviceArray<const std::uint8_t> is_dirichlet;
  DeviceArray<const std::size_t> row_starts;
  DeviceArray<const LocalIndex> masters;
  DeviceArray<const double> weights;
};

struct NodesOfSlot {
  FreeDofs free_dofs;
  const LocalIndex* stored;

  template <class Visit>
  SUMAC_FUNCTION void operator()(std::size_t slot, const Visit& visit) const {
    free_dofs.for_each_node(stored[slot], visit);
  }
};

/// Which cells of a domain add to the rows of each node. Slot `cell * nodes_per_cell + i` stands
/// for node i of a cell.
struct Incidence {
  template <class Number>
  Incidence(const Domain<Number>& domain, const FreeDofs& free_dofs)
      : nodes_per_cell(domain.n_nodes()),
        stored(stored_nodes(domain)),
        slots(group_by_key(free_dofs.n_local_nodes, stored.size(),
                           NodesOfSlot{free_dofs, stored.data()})) {}

  SUMAC_FUNCTION std::size_t n_cells() const { return stored.size() / nodes_per_cell; }

  SUMAC_FUNCTION const LocalIndex* nodes_of(std::size_t cell) const {
    return stored.data() + cell * nodes_per_cell;
  }

  /// Calls `visit(slot, its cell)` once for each slot of some cells that adds to a node.
  template <class Visit>
  SUMAC_FUNCTION void for_each_slot(std::size_t node, std::size_t first_cell, std::size_t end_cell,
                                    const Visit& visit) const {
    const LocalIndex begin = slots.starts(node);
    const LocalIndex end = slots.starts(node + 1);
    const std::size_t first_slot = first_cell * nodes_per_cell;
    if (begin == end || slots.items(end - 1) < first_slot) return;
    for (LocalIndex k = begin; k < end && slots.items(k) < end_cell * nodes_per_cell; ++k)
      if (const LocalIndex slot = slots.items(k);
          slot >= first_slot && (k == begin || slot != slots.items(k - 1)))
        visit(slot, slot / nodes_per_cell);
  }

  LocalIndex nodes_per_cell;
  DeviceArray<LocalIndex> stored;
  ItemsByKey slots;
};

/// One field on the cells or faces of a term, as the rows or the columns of a block.
struct BlockSide {
  FreeDofs free_dofs;
  Incidence incidence;
};

}  // namespace sumac::detail
