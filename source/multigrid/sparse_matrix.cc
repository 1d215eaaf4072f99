#include "sparse_matrix.h"

#include <numeric>

#include "grouping.h"
#include "sumac/base/detail/device.h"
#include "sumac/base/log.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

struct SparseProduct {
  using Policy = Kokkos::TeamPolicy<ExecutionSpace>;

  const std::size_t* starts;
  const LocalIndex* columns;
  const float* values;
  const float* x;
  float* y;
  std::size_t n_rows;
  bool adds;

  SUMAC_FUNCTION float term(std::size_t k) const {
    return load_constant(values + k) * load_constant(x + load_constant(columns + k));
  }

  /// A CPU thread takes a row. Several partial sums keep each addition from waiting for the last.
  SUMAC_FUNCTION void operator()(std::size_t row) const {
    float sums[4] = {};
    std::size_t k = starts[row];
    const std::size_t end = starts[row + 1];
    for (; k + 4 <= end; k += 4)
      for (int i = 0; i < 4; ++i) sums[i] += term(k + i);
    for (; k < end; ++k) sums[0] += term(k);
    y[row] = (adds ? y[row] : 0) + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  /// On a GPU, neighbouring threads share a row, and so read neighbouring entries.
  SUMAC_FUNCTION void operator()(const Policy::member_type& team) const {
    const std::size_t row = std::size_t(team.league_rank()) * team.team_size() + team.team_rank();
    const bool is_spare = row >= n_rows;
    const std::size_t first = is_spare ? 0 : starts[row];
    const int length = is_spare ? 0 : starts[row + 1] - first;
    float sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, length),
        [&](int k, float& partial) { partial += term(first + k); }, sum);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      if (!is_spare) y[row] = (adds ? y[row] : 0) + sum;
    });
  }
};

/// Copies a row's part of the blocks that are kept or, with `only_counts`, writes its length in
/// place of its start.
struct CopyNonzeroBlocks {
  SparseMatrix<double> from;
  SparseMatrix<double> to;
  LocalIndex m;
  LocalIndex n;
  bool keeps_diagonal;
  bool only_counts;

  SUMAC_FUNCTION void operator()(std::size_t row) const {
    const std::size_t begin = from.starts(row);
    const std::size_t length = from.starts(row + 1) - begin;
    const double* block_row = from.values.data() + from.starts(row - row % m);
    std::size_t place = only_counts ? 0 : to.starts(row);
    for (std::size_t k = 0; k < length; k += n) {
      bool is_kept = keeps_diagonal && from.columns(begin + k) / n == row / m;
      for (LocalIndex i = 0; i < m * n && !is_kept; ++i)
        is_kept = block_row[i / n * length + k + i % n] != 0;
      for (LocalIndex j = 0; j < n && is_kept; ++j, ++place) {
        if (only_counts) continue;
        to.columns(place) = from.columns(begin + k + j);
        to.values(place) = from.values(begin + k + j);
      }
    }
    if (only_counts) to.starts(row) = place;
  }
};

}  // namespace

SparseMatrix<double> without_zero_blocks(const SparseMatrix<double>& matrix, LocalIndex m,
                                         LocalIndex n, bool keeps_diagonal) {
  SparseMatrix<double> result{
      DeviceArray<std::size_t>("matrix_starts", matrix.starts.size()), {}, {}};
  for_each_index("count_nonzeros", matrix.n_rows(),
                 CopyNonzeroBlocks{matrix, result, m, n, keeps_diagonal, true});
  result.columns = allocate<LocalIndex>("matrix_columns", to_starts(result.starts));
  result.values = allocate<double>("matrix_values", result.columns.size());
  for_each_index("copy_nonzeros", matrix.n_rows(),
                 CopyNonzeroBlocks{matrix, result, m, n, keeps_diagonal, false});
  return result;
}

template <class Number>
SparseMatrix<float> to_device(const HostRows<Number>& rows) {
  SparseMatrix<float> matrix{
      upload("matrix_starts", rows.starts), upload("matrix_columns", rows.columns), {}};
  if constexpr (std::is_same_v<Number, float>)
    matrix.values = upload("matrix_values", rows.values);
  else
    matrix.values =
        upload("matrix_values", std::vector<float>(rows.values.begin(), rows.values.end()));
  return matrix;
}

template SparseMatrix<float> to_device(const HostRows<float>&);
template SparseMatrix<float> to_device(const HostRows<double>&);

SparseMatrix<float> rounded_to_float(const SparseMatrix<double>& matrix) {
  const auto values = allocate<float>("matrix_values", matrix.values.size());
  for_each_entry(
      "round_matrix", values.size(),
      KOKKOS_LAMBDA(std::size_t k) { values(k) = matrix.values(k); });
  return {matrix.starts, matrix.columns, values};
}

SparseMatrix<float> transposed_to_device(const HostRows<float>& rows, std::size_t n_columns) {
  HostRows<float> transpose{std::vector<std::size_t>(n_columns + 1),
                            std::vector<LocalIndex>(rows.columns.size()),
                            std::vector<float>(rows.values.size())};
  for (const LocalIndex column : rows.columns) ++transpose.starts[column + 1];
  std::partial_sum(transpose.starts.begin(), transpose.starts.end(), transpose.starts.begin());
  std::vector<std::size_t> cursors = transpose.starts;
  for (std::size_t row = 0; row + 1 < rows.starts.size(); ++row)
    for (std::size_t k = rows.starts[row]; k < rows.starts[row + 1]; ++k) {
      const std::size_t place = cursors[rows.columns[k]]++;
      transpose.columns[place] = row;
      transpose.values[place] = rows.values[k];
    }
  return to_device(transpose);
}

void multiply(Vector<float>& y, const SparseMatrix<float>& matrix, const Vector<float>& x,
              bool adds) {
  const char* label = "sparse product";
  const LogEvent event(label);
  log_kernel_flops(2.0 * matrix.values.size());
  const std::size_t n_rows = matrix.n_rows();
  if (n_rows == 0) return;
  const SparseProduct product{matrix.starts.data(),
                              matrix.columns.data(),
                              matrix.values.data(),
                              x.storage().data(),
                              y.storage().data(),
                              n_rows,
                              adds};
  if (!on_gpu) return Kokkos::parallel_for(label, range(n_rows), product);

  // Each thread gets about four entries of an average row, unless a warp is too small for that.
  int threads_per_row = 1;
  while (threads_per_row < 32 && 4 * n_rows * threads_per_row < matrix.values.size())
    threads_per_row *= 2;
  const int rows_per_team = 128 / threads_per_row;
  const SparseProduct::Policy policy((n_rows + rows_per_team - 1) / rows_per_team, rows_per_team,
                                     threads_per_row);
  Kokkos::parallel_for(label, light_weight(policy), product);
}

}  // namespace sumac::detail
