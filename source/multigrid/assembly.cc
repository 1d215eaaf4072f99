// Each row of the matrix is summed by one thread, from the cells around its node in a fixed order.
//
// A term yields its cell matrices column by column. In single precision, their rounding errors
// would give a constant function an energy of 1e-7 times the diagonal, which swamps the true one in
// a singular problem, or on a stiff inclusion. The term itself does far better on a constant. So it
// is applied to the constants too, and the diagonal is corrected to give that very result.

#include "assembly.h"

#include <cmath>
#include <map>

#include "cell_matrices.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Resolves the nodes that a vector stores, hanging and periodic ones too, into free DoFs.
struct FreeDofs {
  explicit FreeDofs(const SpaceArrays& space)
      : n_components(space.n_components),
        n_local_nodes(space.index_map->n_local() / n_components),
        is_dirichlet(borrow("is_dirichlet", space.is_dirichlet)),
        row_starts(borrow("constraint_starts", space.constraints.row_starts)),
        masters(borrow("constraint_masters", space.constraints.masters)),
        weights(borrow("constraint_weights", space.constraints.weights)) {}

  /// Calls `visit(node, component, weight)` for each free DoF in component c of a stored node.
  template <class Visit>
  SUMAC_FUNCTION void for_each(LocalIndex stored, LocalIndex c, const Visit& visit) const {
    const LocalIndex n = n_components;
    if (stored < n_local_nodes) {
      if (is_dirichlet(stored * n + c) == 0) visit(stored, c, 1.0);
      return;
    }
    const std::size_t row = (stored - n_local_nodes) * n + c;
    for (std::size_t k = row_starts(row); k < row_starts(row + 1); ++k)
      if (is_dirichlet(masters(k)) == 0) visit(masters(k) / n, masters(k) % n, weights(k));
  }

  /// Calls `visit(node)` for the nodes of those DoFs, in all components. A node may come twice.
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

  /// Calls `visit(slot, stored nodes of its cell)` once for each slot of some cells that adds to a
  /// node.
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
        visit(slot, stored.data() + (slot - slot % nodes_per_cell));
  }

  LocalIndex nodes_per_cell;
  DeviceArray<LocalIndex> stored;
  ItemsByKey slots;
};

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

/// Lists a node's neighbors in one domain or, with `only_counts`, reserves room for them.
struct FindNeighbors {
  FreeDofs free_dofs;
  Incidence incidence;
  Neighbors neighbors;
  bool only_counts;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    std::size_t count = 0;
    incidence.for_each_slot(node, 0, incidence.n_cells(),
                            [&](LocalIndex /*slot*/, const LocalIndex* stored) {
                              for (LocalIndex i = 0; i < incidence.nodes_per_cell; ++i)
                                free_dofs.for_each_node(stored[i], [&](LocalIndex neighbor) {
                                  if (only_counts)
                                    ++count;
                                  else
                                    neighbors.insert(node, neighbor);
                                });
                            });
    if (only_counts) neighbors.starts(node) += count;
  }
};

template <class Incidences>
Neighbors find_neighbors(const FreeDofs& free_dofs, const Incidences& incidences) {
  const std::size_t n_nodes = free_dofs.n_local_nodes;
  Neighbors neighbors{allocate<std::size_t>("neighbor_starts", n_nodes),
                      DeviceArray<LocalIndex>("neighbor_counts", n_nodes),
                      {}};
  // Every node has room for itself, so that constrained rows have a diagonal entry too.
  Kokkos::deep_copy(neighbors.starts, 1);
  for (const auto& entry : incidences)
    for_each_index("count_neighbors", n_nodes,
                   FindNeighbors{free_dofs, entry.second, neighbors, true});
  neighbors.nodes = allocate<LocalIndex>("neighbors", to_starts(neighbors.starts));
  for_each_index(
      "list_neighbors", n_nodes, KOKKOS_LAMBDA(std::size_t node) { neighbors.insert(node, node); });
  for (const auto& entry : incidences)
    for_each_index("list_neighbors", n_nodes,
                   FindNeighbors{free_dofs, entry.second, neighbors, false});
  return neighbors;
}

/// A matrix with a block for each pair of neighbors. It is zero, but for the given diagonal.
template <class Number>
SparseMatrix<double> diagonal_matrix(const Neighbors& neighbors, LocalIndex n,
                                     const Vector<Number>& diagonal) {
  const std::size_t n_rows = neighbors.lengths.size() * n;
  SparseMatrix<double> matrix{allocate<std::size_t>("matrix_starts", n_rows + 1), {}, {}};
  std::size_t* starts = matrix.starts.data();
  for_each_index(
      "row_lengths", n_rows + 1, KOKKOS_LAMBDA(std::size_t row) {
        starts[row] = row < n_rows ? neighbors.lengths(row / n) * n : 0;
      });
  matrix.columns = allocate<LocalIndex>("matrix_columns", to_starts(matrix.starts));
  matrix.values = allocate<double>("matrix_values", matrix.columns.size());
  const Number* on_diagonal = diagonal.storage().data();
  for_each_index(
      "row_pattern", n_rows, KOKKOS_LAMBDA(std::size_t row) {
        const LocalIndex* nodes = neighbors.of(row / n);
        for (std::size_t k = starts[row]; k < starts[row + 1]; ++nodes)
          for (LocalIndex column = *nodes * n; column < (*nodes + 1) * n; ++column, ++k) {
            matrix.columns(k) = column;
            matrix.values(k) = column == row ? on_diagonal[row] : 0;
          }
      });
  return matrix;
}

/// Adds some of a term's cell matrices to a row.
template <class Number>
struct AddToRow {
  FreeDofs free_dofs;
  Incidence incidence;
  Neighbors neighbors;
  CellMatrices<Number> cells;
  SparseMatrix<double> matrix;

  SUMAC_FUNCTION void operator()(std::size_t row) const {
    const LocalIndex n = free_dofs.n_components;
    const LocalIndex row_node = row / n;
    double* values = matrix.values.data() + matrix.starts(row);
    incidence.for_each_slot(
        row_node, cells.first_cell, cells.end_cell, [&](LocalIndex slot, const LocalIndex* stored) {
          for (LocalIndex i = 0; i < n; ++i)
            free_dofs.for_each(incidence.stored(slot), i,
                               [&](LocalIndex node, LocalIndex c, double w) {
                                 if (node * n + c == row)
                                   add_cell_row(slot, i, stored, w, row_node, values);
                               });
        });
  }

  /// Adds `weight` times the cell's row for component i of a slot.
  SUMAC_FUNCTION void add_cell_row(std::size_t slot, LocalIndex i, const LocalIndex* stored,
                                   double weight, LocalIndex row_node, double* values) const {
    const LocalIndex n = free_dofs.n_components;
    const LocalIndex n_nodes = incidence.nodes_per_cell;
    const Number* cell_row =
        cells.values.data() + ((slot - cells.first_cell * n_nodes) * n + i) * (n_nodes + 1) * n;
    const LocalIndex* list = neighbors.of(row_node);
    const LocalIndex length = neighbors.lengths(row_node);
    LocalIndex place = 0;
    for (LocalIndex b = 0; b < n_nodes; ++b)
      for (LocalIndex j = 0; j < n; ++j) {
        double value = cell_row[b * n + j];
        if (stored + b == incidence.stored.data() + slot) {
          value = cell_row[n_nodes * n + j];
          for (LocalIndex other = 0; other < n_nodes; ++other)
            if (other != b) value -= cell_row[other * n + j];
        }
        free_dofs.for_each(stored[b], j, [&](LocalIndex node, LocalIndex c, double w) {
          if (list[place] != node) place = count_below(node, list, length);
          values[place * n + c] += weight * value * w;
        });
      }
  }
};

}  // namespace

template <class Number>
SparseMatrix<double> assemble_share(const Operator<Number>& A) {
  const LogEvent event("assembly");
  const Domain<Number>& domain = A.terms().front()->domain();
  Vector<Number> is_constrained(A.index_map());
  domain.constraints->fill_constrained(is_constrained, 1);
  for (const Term<Number>* term : A.terms()) term->prepare(nullptr);

  SparseMatrix<double> matrix;
  mpi::fail_together(domain.communicator(), [&] {
    const FreeDofs free_dofs(*domain.space);
    std::map<const Domain<Number>*, Incidence> incidences;
    for (const Term<Number>* term : A.terms())
      incidences.try_emplace(&term->domain(), term->domain(), free_dofs);
    const Neighbors neighbors = find_neighbors(free_dofs, incidences);
    matrix = diagonal_matrix(neighbors, free_dofs.n_components, is_constrained);
    for (const Term<Number>* term : A.terms()) {
      const Incidence& incidence = incidences.at(&term->domain());
      for_each_run_of_matrices<Number>(*term, [&](const CellMatrices<Number>& cells) {
        for_each_index("add_to_rows", matrix.n_rows(),
                       AddToRow<Number>{free_dofs, incidence, neighbors, cells, matrix});
      });
    }
  });
  return matrix;
}

template SparseMatrix<double> assemble_share(const Operator<float>&);
template SparseMatrix<double> assemble_share(const Operator<double>&);

}  // namespace sumac::detail
