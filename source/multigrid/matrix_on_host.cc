#include "matrix_on_host.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../base/exchange.h"
#include "../space/ghost_cells.h"
#include "assembly.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

bool is_finite(const SparseMatrix<double>& matrix, MPI_Comm comm) {
  const double* values = matrix.values.data();
  const DeviceArray<double> n_faults("n_faults", 1);
  sum_on_rank<1>(
      "check_matrix", matrix.values.size(),
      KOKKOS_LAMBDA(std::size_t k) { return Sums<1>{std::fabs(values[k]) < HUGE_VAL ? 0.0 : 1.0}; },
      n_faults);
  return mpi::sum(comm, download(n_faults)[0]) == 0;
}

template <class Number>
void require_finite(const SparseMatrix<double>& matrix, const Operator<Number>& A) {
  if (!is_finite(matrix, A.index_map()->communicator()))
    throw SolverError(
        std::is_same_v<Number, float>
            ? "The operator gives NaN or infinite values on the last multigrid level. Check that "
              "its coefficients are finite."
            : "The operator gives NaN or infinite values. Check that its coefficients are finite.");
}

void rescale(const SparseMatrix<double>& matrix, double shift, double factor) {
  for_each_index(
      "rescale_matrix", matrix.n_rows(), KOKKOS_LAMBDA(std::size_t row) {
        for (std::size_t k = matrix.starts(row); k < matrix.starts(row + 1); ++k)
          matrix.values(k) *= matrix.columns(k) == row ? factor * (1 + shift) : factor;
      });
}

/// The array in host memory. Only a GPU's array is copied.
template <class T>
MatrixOnHost::Array<T> on_host(const DeviceArray<T>& array) {
  if constexpr (on_gpu) {
    const auto copy = allocate_view<MatrixOnHost::Array<T>>(array.label(), array.size());
    prefer_huge_pages(copy.data(), bytes_of(copy));
    Kokkos::deep_copy(copy, array);
    return copy;
  } else {
    return array;
  }
}

/// One numbering for the owned and ghost entries of all fields of a mixed space.
struct JointNumbering {
  /// Collective.
  explicit JointNumbering(const SpaceArrays& space) {
    const IndexMap& mixed = *space.index_map;
    std::vector<std::vector<GlobalIndex>> global_indices;
    std::vector<GlobalIndex> ghosts;
    for (int i = 0; i < space.n_fields(); ++i) {
      const auto layout = with_ghost_cells(space.field(i));
      const IndexMap& block = *layout;
      std::vector<GlobalIndex>& indices = global_indices.emplace_back(block.n_owned());
      std::iota(indices.begin(), indices.end(), mixed.first_owned() + mixed.block_start(i));
      import_ghosts(block, indices);
      ghosts.insert(ghosts.end(), indices.begin() + block.n_owned(), indices.end());
    }
    sort_unique(ghosts);
    map = std::make_shared<const IndexMap>(mixed.communicator(), mixed.n_owned(), ghosts);
    for (const std::vector<GlobalIndex>& indices : global_indices) {
      std::vector<LocalIndex>& joint = of_field.emplace_back();
      joint.reserve(indices.size());
      for (const GlobalIndex index : indices) joint.push_back(map->to_local(index));
    }
  }

  std::shared_ptr<const IndexMap> map;
  /// The joint number of each local entry of each block.
  std::vector<std::vector<LocalIndex>> of_field;
};

/// Sorts the columns of each row. Only rows with ghosts in their columns are out of order.
void sort_rows(MatrixOnHost& matrix) {
  std::vector<std::pair<LocalIndex, double>> entries;
  for (std::size_t row = 0; row < matrix.map->n_local(); ++row) {
    const std::size_t begin = matrix.starts(row);
    const std::size_t end = matrix.starts(row + 1);
    if (std::is_sorted(matrix.columns.data() + begin, matrix.columns.data() + end)) continue;
    entries.clear();
    for (std::size_t k = begin; k < end; ++k)
      entries.emplace_back(matrix.columns(k), matrix.values(k));
    std::sort(entries.begin(), entries.end());
    for (std::size_t k = begin; k < end; ++k)
      std::tie(matrix.columns(k), matrix.values(k)) = entries[k - begin];
  }
}

/// Fills the arrays of `matrix` from the result of `assemble_blocks`, which it uses up.
void join_blocks(std::vector<SparseMatrix<double>>& blocks, const IndexMap& mixed,
                 const JointNumbering& numbering, MatrixOnHost& matrix) {
  const std::size_t n_fields = numbering.of_field.size();
  const std::size_t n_rows = numbering.map->n_local();
  matrix.starts = MatrixOnHost::Array<std::size_t>("matrix_starts", n_rows + 1);
  std::size_t* starts = matrix.starts.data();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto of_block = on_host(blocks[i].starts);
    for (std::size_t row = 0; row + 1 < of_block.size(); ++row)
      starts[numbering.of_field[i / n_fields][row] + 1] += of_block(row + 1) - of_block(row);
  }
  std::partial_sum(starts, starts + n_rows + 1, starts);
  matrix.columns = allocate_view<MatrixOnHost::Array<LocalIndex>>("matrix_columns", starts[n_rows]);
  matrix.values = allocate_view<MatrixOnHost::Array<double>>("matrix_values", starts[n_rows]);

  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return mixed.block_start(a % n_fields) < mixed.block_start(b % n_fields);
  });
  std::vector<std::size_t> cursors(starts, starts + n_rows);
  for (const std::size_t i : order) {
    const MatrixOnHost block(*mixed.blocks()[i / n_fields], std::exchange(blocks[i], {}));
    const std::vector<LocalIndex>& joint_columns = numbering.of_field[i % n_fields];
    for (std::size_t row = 0; row + 1 < block.starts.size(); ++row) {
      std::size_t& next = cursors[numbering.of_field[i / n_fields][row]];
      for (std::size_t k = block.starts(row); k < block.starts(row + 1); ++k, ++next) {
        matrix.columns(next) = joint_columns[block.columns(k)];
        matrix.values(next) = block.values(k);
      }
    }
  }
  sort_rows(matrix);
}

}  // namespace

template <class Number>
SparseMatrix<double> checked_matrix(const Operator<Number>& A, double shift, double factor) {
  SparseMatrix<double> matrix = assemble_share(A);
  require_finite(matrix, A);
  if (shift != 0 || factor != 1) rescale(matrix, shift, factor);
  return matrix;
}

template SparseMatrix<double> checked_matrix(const Operator<float>&, double, double);
template SparseMatrix<double> checked_matrix(const Operator<double>&, double, double);

MatrixOnHost::MatrixOnHost(const IndexMap& layout, const SparseMatrix<double>& matrix)
    : map(&layout) {
  const LogEvent event("matrix download");
  starts = on_host(matrix.starts);
  columns = on_host(matrix.columns);
  values = on_host(matrix.values);
}

MatrixOnHost::MatrixOnHost(const Operator<double>& A) : map(A.index_map().get()) {
  std::vector<SparseMatrix<double>> blocks = assemble_blocks(A);
  for (const SparseMatrix<double>& block : blocks) require_finite(block, A);
  const SpaceArrays& space = *A.terms().front()->system().space;
  if (blocks.size() == 1) {
    const auto layout = with_ghost_cells(space);
    *this = MatrixOnHost(*layout, blocks.front());
    joint_map_ = layout;
    return;
  }
  const JointNumbering numbering(space);
  joint_map_ = numbering.map;
  map = joint_map_.get();
  mpi::fail_together(map->communicator(),
                     [&] { join_blocks(blocks, *A.index_map(), numbering, *this); });
}

}  // namespace sumac::detail
