#pragma once

#include <mpi.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

#include "sumac/base/detail/kokkos.h"
#include "sumac/linalg/dense_matrix.h"

namespace sumac {

/// A block of columns of `double` or `std::complex<double>` in device memory. Each rank of a
/// communicator holds some rows, or none, of every column. All operations are collective, and
/// refuse a block whose rows are spread differently.
template <class Scalar>
class MultiVector {
  static_assert(std::is_same_v<Scalar, double> || std::is_same_v<Scalar, std::complex<double>>,
                "sumac: a MultiVector holds double or std::complex<double>");

 public:
  /// `Scalar` as kernels know it.
  using Entry = std::conditional_t<std::is_same_v<Scalar, double>, double, Kokkos::complex<double>>;
  using View = Kokkos::View<Entry**, Kokkos::LayoutLeft, MemorySpace, Kokkos::MemoryUnmanaged>;

  /// A block of zeros. `comm` must outlive it.
  MultiVector(MPI_Comm comm, std::size_t n_local_rows, int n_columns);
  MultiVector(MultiVector&&) noexcept = default;
  MultiVector& operator=(MultiVector&&) noexcept = default;

  MPI_Comm communicator() const { return comm_; }
  std::size_t n_local_rows() const { return n_local_rows_; }
  int n_columns() const { return n_columns_; }

  /// This rank's entries by row and column, for kernels. Columns follow each other without gaps.
  View view() const { return View(data_, n_local_rows_, n_columns_); }
  /// A block that shares `count` of these columns, and keeps their storage alive.
  MultiVector columns(int first, int count) const;

  /// This rank's entries, column by column.
  std::vector<Scalar> copy_to_host() const;
  void copy_from_host(const std::vector<Scalar>& entries);
  /// this = x. The two blocks must share no column.
  void copy_from(const MultiVector& x);

  /// Multiplies each column by its factor.
  void scale(const std::vector<Scalar>& factors);
  /// The l2 norm of each column.
  std::vector<double> column_norms() const;
  /// this^H y
  DenseMatrix<Scalar> gram(const MultiVector& y) const;
  /// this = x a. The two blocks must share no column.
  void assign_product(const MultiVector& x, const DenseMatrix<Scalar>& a);
  /// this += factor x a. The two blocks must share no column.
  void add_product(Scalar factor, const MultiVector& x, const DenseMatrix<Scalar>& a);

 private:
  MultiVector(const MultiVector&) = default;
  void require_rows_of(const MultiVector& x, const char* operation) const;
  void require_apart_from(const MultiVector& x, const char* operation) const;
  void multiply(Scalar factor, const MultiVector& x, const DenseMatrix<Scalar>& a, bool adds);

  MPI_Comm comm_;
  std::size_t n_local_rows_;
  int n_columns_;
  /// A hash of how the rows are spread over the communicator. It is equal on all ranks.
  std::int64_t fingerprint_ = 0;
  std::shared_ptr<detail::DeviceArray<Entry>> storage_;
  /// Where in the storage this block begins.
  int first_column_ = 0;
  Entry* data_ = nullptr;
};

}  // namespace sumac
