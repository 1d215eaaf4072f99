#include "sparse_transfer.h"

#include <cmath>
#include <limits>

#include "grouping.h"
#include "sumac/base/detail/simplex.h"
#include "transfer_inputs.h"

namespace sumac::detail {
namespace {

/// Shape functions are zero at a node, or far from it, so anything below this is rounding.
constexpr double negligible_weight = 1e-9;

/// The coarse shape functions at the fine nodes, for a fine cell that is the given child.
std::vector<double> embedding_matrix(const NestedCells& cells, int child) {
  const int dim = cells.fine.dim;
  std::vector<Point<3>> points = simplex_nodes(dim, cells.fine.degree);
  if (child != CoarseCells::same_cell)
    for (Point<3>& point : points) point = in_parent_simplex(dim, child, point);
  return simplex_values(dim, cells.coarse.degree, points);
}

/// The fine shape functions at the coarse nodes. A coarse node outside a child gets a row of zeros,
/// and any other is one of the child's nodes.
std::vector<double> sampling_matrix(const NestedCells& cells, int child) {
  const int dim = cells.fine.dim;
  const std::vector<Point<3>> points = simplex_nodes(dim, cells.coarse.degree);
  if (child == CoarseCells::same_cell) return simplex_values(dim, cells.fine.degree, points);
  std::vector<double> matrix;
  const std::vector<Point<3>> nodes = simplex_nodes(dim, cells.fine.degree);
  for (const Point<3>& point : points)
    for (const Point<3>& node : nodes)
      matrix.push_back(norm(in_parent_simplex(dim, child, node) - point) < negligible_weight);
  return matrix;
}

/// Reads one of the arrays of nodes in `NestedCells`.
struct NodesInBatches {
  const LocalIndex* nodes;
  std::size_t n_per_cell;

  SUMAC_FUNCTION LocalIndex operator()(std::size_t cell, std::size_t i) const {
    constexpr std::size_t width = Simd<float>::width;
    return nodes[(cell / width * n_per_cell + i) * width + cell % width];
  }
};

/// The matrices that take the values at some nodes of a cell to those at others.
struct LocalWeights {
  NodesInBatches rows;
  NodesInBatches columns;
  /// Which child of its coarse cell each cell is. Null on the same mesh.
  const std::uint8_t* child;
  /// The local matrices, with their rows as [kind][row], where kind 0 is the same cell and 1 + c is
  /// child c.
  SparseMatrix<float> matrices;

  SUMAC_FUNCTION std::size_t local_row(std::size_t cell, std::size_t i) const {
    const bool is_child = child != nullptr && child[cell] != CoarseCells::same_cell;
    return (is_child ? 1 + child[cell] : 0) * rows.n_per_cell + i;
  }
};

SparseMatrix<float> local_matrices(const NestedCells& cells, std::size_t n_columns,
                                   std::vector<double> (*matrix_for)(const NestedCells&, int)) {
  HostRows<float> rows;
  for (int kind = 0; kind <= 1 << cells.fine.dim; ++kind) {
    const auto matrix = matrix_for(cells, kind == 0 ? int{CoarseCells::same_cell} : kind - 1);
    for (std::size_t k = 0; k < matrix.size(); ++k) {
      if (std::abs(matrix[k]) > negligible_weight) {
        rows.columns.push_back(k % n_columns);
        rows.values.push_back(matrix[k]);
      }
      if ((k + 1) % n_columns == 0) rows.starts.push_back(rows.columns.size());
    }
  }
  return to_device(rows);
}

constexpr LocalIndex no_cell = std::numeric_limits<LocalIndex>::max();

/// Finds for each row the lowest-numbered cell that has weights for it.
struct ClaimRows {
  LocalWeights weights;
  DeviceArray<LocalIndex> first_cells;

  SUMAC_FUNCTION void operator()(std::size_t index) const {
    const LocalIndex cell = index;
    for (std::size_t i = 0; i < weights.rows.n_per_cell; ++i) {
      const LocalIndex row = weights.rows(cell, i);
      if (row >= first_cells.size() || first_cells(row) <= cell) continue;
      const std::size_t* range = &weights.matrices.starts(weights.local_row(cell, i));
      if (range[0] < range[1]) Kokkos::atomic_fetch_min(&first_cells(row), cell);
    }
  }
};

/// Copies a row from its first cell or, with `only_counts`, writes its length in place of its
/// start.
struct CopyRow {
  LocalWeights weights;
  const LocalIndex* first_cells;
  SparseMatrix<float> matrix;
  bool only_counts;

  SUMAC_FUNCTION void operator()(std::size_t row) const {
    const LocalIndex cell = first_cells[row];
    if (cell == no_cell) return;
    std::size_t i = 0;
    while (weights.rows(cell, i) != row) ++i;
    const std::size_t* range = &weights.matrices.starts(weights.local_row(cell, i));
    if (only_counts) {
      matrix.starts(row) = range[1] - range[0];
      return;
    }
    for (std::size_t k = range[0], place = matrix.starts(row); k < range[1]; ++k, ++place) {
      matrix.columns(place) =
          weights.columns(cell, weights.matrices.columns(k)) & ~NestedCells::foreign_bit;
      matrix.values(place) = weights.matrices.values(k);
    }
  }
};

/// The functions are continuous, so all cells that have weights for a node agree on them.
SparseMatrix<float> merge_rows(const LocalWeights& weights, std::size_t n_cells,
                               std::size_t n_rows) {
  const auto first_cells = allocate<LocalIndex>("first_cells", n_rows);
  Kokkos::deep_copy(first_cells, no_cell);
  for_each_index("claim_rows", n_cells, ClaimRows{weights, first_cells});
  SparseMatrix<float> matrix{DeviceArray<std::size_t>("transfer_starts", n_rows + 1), {}, {}};
  for_each_index("count_weights", n_rows, CopyRow{weights, first_cells.data(), matrix, true});
  matrix.columns = allocate<LocalIndex>("transfer_columns", to_starts(matrix.starts));
  matrix.values = allocate<float>("transfer_weights", matrix.columns.size());
  for_each_index("copy_weights", n_rows, CopyRow{weights, first_cells.data(), matrix, false});
  ExecutionSpace().fence();  // The kernel reads an array that ends here.
  return matrix;
}

struct ColumnsOfRow {
  SparseMatrix<float> matrix;

  template <class Visit>
  SUMAC_FUNCTION void operator()(std::size_t row, const Visit& visit) const {
    for (std::size_t k = matrix.starts(row); k < matrix.starts(row + 1); ++k)
      visit(matrix.columns(k));
  }
};

SparseMatrix<float> transpose_of(const SparseMatrix<float>& matrix, std::size_t n_columns) {
  const ItemsByKey rows = group_by_key(n_columns, matrix.n_rows(), ColumnsOfRow{matrix});
  SparseMatrix<float> result{allocate<std::size_t>("transfer_starts", n_columns + 1), rows.items,
                             allocate<float>("transfer_weights", rows.items.size())};
  for_each_index(
      "transpose_weights", n_columns + 1, KOKKOS_LAMBDA(std::size_t column) {
        result.starts(column) = rows.starts(column);
        if (column == n_columns) return;
        for (LocalIndex place = rows.starts(column); place < rows.starts(column + 1); ++place) {
          std::size_t k = matrix.starts(rows.items(place));
          while (matrix.columns(k) != column) ++k;
          result.values(place) = matrix.values(k);
        }
      });
  return result;
}

/// Sets the components of a node in `y` to the weighted sums of `x(dof)`.
template <class Input>
struct WeightedSum {
  SparseMatrix<float> matrix;
  std::size_t n_components;
  Input x;
  float* y;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    for (std::size_t c = 0; c < n_components; ++c) {
      float sum = 0;
      for (std::size_t k = matrix.starts(node); k < matrix.starts(node + 1); ++k)
        sum += matrix.values(k) * x(matrix.columns(k) * n_components + c);
      y[node * n_components + c] = sum;
    }
  }
};

}  // namespace

SparseTransfer::SparseTransfer(const NestedCells& cells) : n_components_(cells.fine.n_components) {
  const std::size_t n_fine = cells.fine.nodes_per_cell();
  const std::size_t n_coarse = cells.coarse.nodes_per_cell();
  const NodesInBatches fine{cells.fine_nodes.data(), n_fine};
  const NodesInBatches coarse{cells.coarse_nodes.data(), n_coarse};
  const std::uint8_t* child = cells.child.size() > 0 ? cells.child.data() : nullptr;
  prolongation_ =
      merge_rows({fine, coarse, child, local_matrices(cells, n_coarse, embedding_matrix)},
                 cells.n_cells, cells.n_owned_fine_nodes);
  restriction_ = transpose_of(prolongation_, cells.n_coarse_nodes);
  interpolation_ = merge_rows({coarse, fine, child, local_matrices(cells, n_fine, sampling_matrix)},
                              cells.n_cells, cells.n_coarse_nodes);
}

void SparseTransfer::prolongate(float* fine, const float* coarse) const {
  for_each_index("prolongate", prolongation_.n_rows(),
                 WeightedSum<EntryOf>{prolongation_, n_components_, {coarse}, fine});
}

void SparseTransfer::restrict_defect(float* coarse, const float* fine) const {
  for_each_index("restrict", restriction_.n_rows(),
                 WeightedSum<EntryOf>{restriction_, n_components_, {fine}, coarse});
}

void SparseTransfer::interpolate(float* coarse, const float* fine) const {
  for_each_index("interpolate_to_coarse", interpolation_.n_rows(),
                 WeightedSum<EntryOrOne>{interpolation_, n_components_, {fine}, coarse});
}

}  // namespace sumac::detail
