// Each row of the matrix is summed by one thread, from the cells around its node in a fixed order.
//
// A term yields its cell matrices column by column. In single precision, their rounding errors
// would give a constant function an energy of 1e-7 times the diagonal, which swamps the true one in
// a singular problem, or on a stiff inclusion. The term itself does far better on a constant. So it
// is applied to the constants too, and the diagonal is corrected to give that very result.

#include "assembly.h"

#include <cmath>
#include <map>
#include <set>

#include "../solvers/row_sizes.h"
#include "cell_matrices.h"
#include "local_terms.h"
#include "sparsity_pattern.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// A matrix with m by n entries for each pair of neighbors. It is zero, but for the owned entries
/// of `diagonal`, if that is given.
template <class Number>
SparseMatrix<double> diagonal_matrix(const Neighbors& neighbors, LocalIndex m, LocalIndex n,
                                     const Vector<Number>* diagonal) {
  const std::size_t n_rows = neighbors.lengths.size() * m;
  SparseMatrix<double> matrix{allocate<std::size_t>("matrix_starts", n_rows + 1), {}, {}};
  std::size_t* starts = matrix.starts.data();
  for_each_index(
      "row_lengths", n_rows + 1, KOKKOS_LAMBDA(std::size_t row) {
        starts[row] = row < n_rows ? neighbors.lengths(row / m) * n : 0;
      });
  matrix.columns = allocate<LocalIndex>("matrix_columns", to_starts(matrix.starts));
  matrix.values = allocate<double>("matrix_values", matrix.columns.size());
  const Number* on_diagonal = diagonal ? diagonal->view().data() : nullptr;
  const std::size_t n_given = diagonal ? diagonal->view().size() : 0;
  for_each_index(
      "row_pattern", n_rows, KOKKOS_LAMBDA(std::size_t row) {
        const LocalIndex* nodes = neighbors.of(row / m);
        for (std::size_t k = starts[row]; k < starts[row + 1]; ++nodes)
          for (LocalIndex column = *nodes * n; column < (*nodes + 1) * n; ++column, ++k) {
            matrix.columns(k) = column;
            matrix.values(k) = column == row && row < n_given ? on_diagonal[row] : 0;
          }
      });
  return matrix;
}

/// Adds one block of some of a term's cell matrices to a row.
template <class Number>
struct AddToRow {
  BlockSide rows;
  BlockSide columns;
  Neighbors neighbors;
  CellMatrices<Number> cells;
  /// Where the block starts in a cell's matrix.
  std::size_t first_entry;
  bool is_on_diagonal;
  SparseMatrix<double> matrix;

  SUMAC_FUNCTION void operator()(std::size_t row) const {
    const LocalIndex m = rows.free_dofs.n_components;
    const LocalIndex row_node = row / m;
    double* values = matrix.values.data() + matrix.starts(row);
    rows.incidence.for_each_slot(
        row_node, cells.first_cell, cells.end_cell, [&](LocalIndex slot, std::size_t cell) {
          for (LocalIndex i = 0; i < m; ++i)
            rows.free_dofs.for_each(
                rows.incidence.stored(slot), i, [&](LocalIndex node, LocalIndex c, double w) {
                  if (node * m + c == row)
                    add_cell_row(cell, slot - cell * rows.incidence.nodes_per_cell, i, w, row_node,
                                 values);
                });
        });
  }

  /// Adds `weight` times a cell's row for component i of its node a.
  SUMAC_FUNCTION void add_cell_row(std::size_t cell, LocalIndex a, LocalIndex i, double weight,
                                   LocalIndex row_node, double* values) const {
    const LocalIndex n = columns.free_dofs.n_components;
    const LocalIndex n_nodes = columns.incidence.nodes_per_cell;
    const LocalIndex* stored = columns.incidence.nodes_of(cell);
    const std::size_t row =
        (cell - cells.first_cell) * cells.n_rows + a * rows.free_dofs.n_components + i;
    const Number* cell_row = cells.values.data() + first_entry + row * cells.n_columns;
    const LocalIndex* list = neighbors.of(row_node);
    const LocalIndex length = neighbors.lengths(row_node);
    LocalIndex place = 0;
    for (LocalIndex b = 0; b < n_nodes; ++b)
      for (LocalIndex j = 0; j < n; ++j) {
        double value = cell_row[b * n + j];
        if (is_on_diagonal && b == a) {
          value = cell_row[n_nodes * n + j];
          for (LocalIndex other = 0; other < n_nodes; ++other)
            if (other != b) value -= cell_row[other * n + j];
        }
        columns.free_dofs.for_each(stored[b], j, [&](LocalIndex node, LocalIndex c, double w) {
          if (list[place] != node) place = count_below(node, list, length);
          values[place * n + c] += weight * value * w;
        });
      }
  }
};

/// Collective. For each block, whether its product with a random vector is nonzero.
template <class Number>
std::vector<bool> find_nonzero_blocks(const Operator<Number>& A, int n_fields) {
  if (n_fields == 1) return {true};
  std::vector<bool> is_nonzero(n_fields * n_fields);
  Vector<Number> noise(A.index_map());
  Vector<Number> product(A.index_map());
  for (int column = 0; column < n_fields; ++column) {
    noise.fill(0);
    randomize(noise.block(column), /*seed=*/0);
    A.constraints().fill_constrained(noise, 0);
    A.vmult(product, noise);
    for (int row = 0; row < n_fields; ++row)
      is_nonzero[row * n_fields + column] = product.block(row).max_norm() != 0;
  }
  return is_nonzero;
}

/// This rank's share of the blocks of a matrix. It does not communicate.
template <class Number>
class BlockAssembly {
 public:
  /// Makes the pattern, and the identity on constrained rows.
  BlockAssembly(const std::vector<const Term<Number>*>& terms, std::vector<bool> is_nonzero,
                const Vector<Number>& is_constrained)
      : n_fields_(is_constrained.n_blocks()),
        is_nonzero_(std::move(is_nonzero)),
        neighbors_(is_nonzero_.size()),
        blocks_(is_nonzero_.size()) {
    const SpaceArrays& space = *terms.front()->system().space;
    for (int i = 0; i < n_fields_; ++i) free_dofs_.emplace_back(space.field(i));
    std::vector<BlockSides> sides(blocks_.size());
    for (const Term<Number>* term : terms)
      for_each_block(*term, [&](int block, int row, int column) {
        if (term->domain().kind == EntityKind::interior_face) blocks_with_faces_.insert(block);
        sides[block].insert({&side(*term, row), &side(*term, column)});
      });
    for (int row = 0, block = 0; row < n_fields_; ++row)
      for (int column = 0; column < n_fields_; ++column, ++block) {
        if (row != column && !is_nonzero_[block]) continue;
        const FreeDofs& rows = free_dofs_[row];
        neighbors_[block] = find_neighbors(rows.n_local_nodes, sides[block], row == column);
        blocks_[block] =
            diagonal_matrix(neighbors_[block], rows.n_components, free_dofs_[column].n_components,
                            row == column ? &is_constrained.block(row) : nullptr);
      }
  }

  void add(const Term<Number>& term) {
    for_each_run_of_matrices<Number>(term, [&](const CellMatrices<Number>& cells) {
      for_each_block(term, [&](int block, int row, int column) {
        const std::size_t first_entry = MatrixCorner(term.domain(), row).row * cells.n_columns +
                                        MatrixCorner(term.domain(), column).column;
        for_each_index("add_to_rows", blocks_[block].n_rows(),
                       AddToRow<Number>{side(term, row), side(term, column), neighbors_[block],
                                        cells, first_entry, row == column, blocks_[block]});
      });
    });
  }

  /// An interior face gets room for all pairs of nodes of its two cells, but its kernel may couple
  /// only pairs with a node on the face. So this drops the pairs whose entries are zero.
  std::vector<SparseMatrix<double>> finish() && {
    neighbors_.clear();
    for (const int block : blocks_with_faces_) {
      const int row = block / n_fields_;
      const int column = block % n_fields_;
      blocks_[block] = without_zero_blocks(blocks_[block], free_dofs_[row].n_components,
                                           free_dofs_[column].n_components, row == column);
    }
    return std::move(blocks_);
  }

 private:
  /// Calls `visit(block, row, column)` for the blocks that a term may add to. The last two count
  /// the fields of the term.
  template <class Visit>
  void for_each_block(const Term<Number>& term, const Visit& visit) const {
    for (int row = 0; row < term.domain().n_fields(); ++row)
      for (int column = 0; column < term.domain().n_fields(); ++column) {
        const int block = (term.first_field() + row) * n_fields_ + term.first_field() + column;
        if (is_nonzero_[block]) visit(block, row, column);
      }
  }

  const BlockSide& side(const Term<Number>& term, int field) {
    const Domain<Number>& domain = term.domain().field(field);
    const FreeDofs& free_dofs = free_dofs_[term.first_field() + field];
    auto found = sides_.find(&domain);
    if (found == sides_.end())
      found = sides_.emplace(&domain, BlockSide{free_dofs, Incidence(domain, free_dofs)}).first;
    return found->second;
  }

  int n_fields_;
  std::vector<bool> is_nonzero_;
  std::vector<FreeDofs> free_dofs_;
  std::map<const Domain<Number>*, BlockSide> sides_;
  std::vector<Neighbors> neighbors_;
  std::vector<SparseMatrix<double>> blocks_;
  std::set<int> blocks_with_faces_;
};

}  // namespace

template <class Number>
std::vector<SparseMatrix<double>> assemble_blocks(const Operator<Number>& A) {
  const LogEvent event("assembly");
  Vector<Number> is_constrained(A.index_map());
  A.constraints().fill_constrained(is_constrained, 1);
  const std::vector<bool> is_nonzero = find_nonzero_blocks(A, is_constrained.n_blocks());
  const LocalTerms<Number> terms(A);
  terms.prepare();

  std::vector<SparseMatrix<double>> blocks;
  mpi::fail_together(A.index_map()->communicator(), [&] {
    BlockAssembly<Number> assembly(terms.list(), is_nonzero, is_constrained);
    for (const Term<Number>* term : terms.list()) assembly.add(*term);
    blocks = std::move(assembly).finish();
  });
  return blocks;
}

template <class Number>
SparseMatrix<double> assemble_share(const Operator<Number>& A) {
  if (!A.index_map()->blocks().empty())
    throw UsageError("This takes an operator on one field, and not one on a MixedSpace.");
  return assemble_blocks(A).front();
}

template std::vector<SparseMatrix<double>> assemble_blocks(const Operator<double>&);
template SparseMatrix<double> assemble_share(const Operator<float>&);
template SparseMatrix<double> assemble_share(const Operator<double>&);

}  // namespace sumac::detail
