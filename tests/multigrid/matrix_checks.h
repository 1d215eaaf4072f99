#pragma once

#include <algorithm>

#include "sumac/multigrid/assemble.h"
#include "support/operator_checks.h"

namespace sumac::testing {

/// The entries of all ranks.
inline std::vector<double> whole(const Vector<double>& vector) {
  std::vector<double> all(vector.size());
  const std::vector<double> owned = vector.copy_to_host();
  std::copy(owned.begin(), owned.end(), all.begin() + vector.index_map()->first_owned());
  mpi::sum(MPI_COMM_WORLD, all.data(), static_cast<int>(all.size()));
  return all;
}

/// The vector has noise in its constrained entries too.
inline void expect_matrix_equals_vmult(const Operator<double>& A) {
  const IndexMap& map = *A.index_map();
  const Vector<double> src = to_device<double>(A.index_map(), noise(map));
  Vector<double> dst(A.index_map());
  A.vmult(dst, src);
  const std::vector<double> x = whole(src);
  const std::vector<double> expected = dst.copy_to_host();
  const CsrMatrix matrix = assemble(A);
  ASSERT_EQ(matrix.row_starts.size(), map.n_owned() + 1);
  ASSERT_EQ(matrix.row_starts.back(), matrix.values.size());
  for (LocalIndex row = 0; row < map.n_owned(); ++row) {
    const auto begin = matrix.columns.begin() + matrix.row_starts[row];
    const auto end = matrix.columns.begin() + matrix.row_starts[row + 1];
    ASSERT_EQ(std::adjacent_find(begin, end, std::greater_equal<>()), end) << row;
    ASSERT_TRUE(std::binary_search(begin, end, map.to_global(row))) << row;
    double product = 0;
    double size = 0;
    for (std::size_t k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      product += matrix.values[k] * x.at(matrix.columns[k]);
      size += std::abs(matrix.values[k]);
    }
    ASSERT_NEAR(product, expected[row], 1e-12 * size) << row;
  }
}

}  // namespace sumac::testing
