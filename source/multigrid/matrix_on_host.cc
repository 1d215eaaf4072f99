#include "matrix_on_host.h"

#include <cmath>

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

void rescale(const SparseMatrix<double>& matrix, double shift, double factor) {
  for_each_index(
      "rescale_matrix", matrix.n_rows(), KOKKOS_LAMBDA(std::size_t row) {
        for (std::size_t k = matrix.starts(row); k < matrix.starts(row + 1); ++k)
          matrix.values(k) *= matrix.columns(k) == row ? factor * (1 + shift) : factor;
      });
}

/// Only a GPU's array is copied.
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

}  // namespace

template <class Number>
SparseMatrix<double> checked_matrix(const Operator<Number>& A, double shift, double factor) {
  SparseMatrix<double> matrix = assemble_share(A);
  if (!is_finite(matrix, A.index_map()->communicator()))
    throw SolverError(
        std::is_same_v<Number, float>
            ? "The operator gives NaN or infinite values on the last multigrid level. Check that "
              "its coefficients are finite."
            : "The operator gives NaN or infinite values. Check that its coefficients are finite.");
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

}  // namespace sumac::detail
