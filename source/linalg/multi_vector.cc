#include "sumac/linalg/multi_vector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sumac/base/error.h"
#include "sumac/linalg/detail/block_kernels.h"
#include "sumac/linalg/detail/dense_algebra.h"

namespace sumac {
namespace {

using detail::for_each_entry;

template <class Scalar>
using EntryOf = typename MultiVector<Scalar>::Entry;

template <class Scalar>
constexpr std::size_t reals_in = std::is_same_v<Scalar, double> ? 1 : 2;

template <class Scalar>
constexpr double flops_per_term = 2.0 * reals_in<Scalar>* reals_in<Scalar>;

/// Transfers go by real numbers, as the two complex types differ in alignment.
template <class Scalar>
auto reals_on_device(const EntryOf<Scalar>* entries, std::size_t count) {
  return Kokkos::View<double*, MemorySpace, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<double*>(const_cast<EntryOf<Scalar>*>(entries)), count * reals_in<Scalar>);
}

template <class Scalar>
void upload(EntryOf<Scalar>* to, const std::vector<Scalar>& from) {
  if (from.empty()) return;
  const auto reals = reals_on_device<Scalar>(to, from.size());
  Kokkos::deep_copy(reals, detail::HostSpan<const double>(
                               reinterpret_cast<const double*>(from.data()), reals.size()));
}

template <class Scalar>
void download(Scalar* to, const EntryOf<Scalar>* from, std::size_t count) {
  if (count == 0) return;
  const auto reals = reals_on_device<Scalar>(from, count);
  Kokkos::deep_copy(detail::HostSpan<double>(reinterpret_cast<double*>(to), reals.size()), reals);
}

template <class Scalar>
detail::TallBlock<EntryOf<Scalar>> tall(const MultiVector<Scalar>& x) {
  return {x.view().data(), x.n_local_rows(), static_cast<std::size_t>(x.n_columns())};
}

/// Waits for all kernels, and returns the entries for BLAS.
template <class Scalar>
Scalar* on_host(const MultiVector<Scalar>& x) {
  ExecutionSpace().fence();
  return reinterpret_cast<Scalar*>(x.view().data());
}

/// The sum of (x[i] / unit)^2.
double sum_of_squares(const double* x, std::size_t count, double unit) {
  double sum = 0;
  if (count == 0) return sum;
  const double factor = 1 / unit;
  const auto square = KOKKOS_LAMBDA(std::size_t i) {
    return detail::Sums<1>{(x[i] * factor) * (x[i] * factor)};
  };
  detail::sum_on_rank<1>("block norms", count, square, detail::HostSpan<double>(&sum, 1));
  ExecutionSpace().fence();
  return sum;
}

/// A hash of a rank's number of rows, with so few bits that the sum over all ranks cannot overflow.
std::int64_t hash_rows(int rank, std::size_t n_rows) {
  std::uint64_t hash = (std::uint64_t{1} * rank << 32) + n_rows + 1;
  for (int round = 0; round < 3; ++round) hash = (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15U;
  return static_cast<std::int64_t>(hash >> 24);
}

}  // namespace

template <class Scalar>
MultiVector<Scalar>::MultiVector(MPI_Comm comm, std::size_t n_local_rows, int n_columns)
    : comm_(comm), n_local_rows_(n_local_rows), n_columns_(n_columns) {
  const double widest = mpi::max(comm, n_columns);
  mpi::fail_together(comm, [&] {
    if (n_columns < 0 || n_columns != widest)
      throw UsageError(fmt::format(
          "MultiVector: got {} columns. Give all ranks the same number, of 0 or more.", n_columns));
    if (n_local_rows > IndexMap::max_local_size)
      throw InputError(
          fmt::format("A rank would hold {} rows of a block, and the limit is {}. Use more ranks.",
                      n_local_rows, IndexMap::max_local_size));
    storage_ = std::make_shared<detail::DeviceArray<Entry>>("block", n_local_rows * n_columns);
  });
  data_ = storage_->data();
  fingerprint_ = mpi::sum(comm, hash_rows(mpi::rank(comm), n_local_rows));
}

template <class Scalar>
MultiVector<Scalar> MultiVector<Scalar>::columns(int first, int count) const {
  if (first < 0 || count < 0 || count > n_columns_ - first)
    throw UsageError(fmt::format("MultiVector::columns: a block of {} has no {} from column {} on.",
                                 n_columns_, count, first));
  MultiVector part(*this);
  part.n_columns_ = count;
  part.first_column_ += first;
  part.data_ += n_local_rows_ * first;
  return part;
}

template <class Scalar>
std::vector<Scalar> MultiVector<Scalar>::copy_to_host() const {
  const LogEvent event("block download");
  std::vector<Scalar> entries(view().size());
  download(entries.data(), data_, entries.size());
  return entries;
}

template <class Scalar>
void MultiVector<Scalar>::copy_from_host(const std::vector<Scalar>& entries) {
  const LogEvent event("block upload");
  mpi::fail_together(comm_, [&] {
    if (entries.size() != view().size())
      throw UsageError(
          fmt::format("MultiVector::copy_from_host: got {} values, but rank {} holds {} x {}.",
                      entries.size(), mpi::rank(comm_), n_local_rows_, n_columns_));
  });
  upload(data_, entries);
}

template <class Scalar>
void MultiVector<Scalar>::copy_from(const MultiVector& x) {
  require_rows_of(x, "copy_from");
  require_apart_from(x, "copy_from");
  if (x.n_columns_ != n_columns_)
    throw UsageError(fmt::format("MultiVector::copy_from: got {} columns for a block of {}.",
                                 x.n_columns_, n_columns_));
  Entry* to = data_;
  const Entry* from = x.data_;
  for_each_entry(
      "block copy", view().size(), KOKKOS_LAMBDA(std::size_t i) { to[i] = from[i]; });
}

template <class Scalar>
void MultiVector<Scalar>::scale(const std::vector<Scalar>& factors) {
  if (factors.size() != static_cast<std::size_t>(n_columns_))
    throw UsageError(fmt::format("MultiVector::scale: got {} factors for {} columns.",
                                 factors.size(), n_columns_));
  constexpr double flops = std::is_same_v<Scalar, double> ? 1 : 6;
  for (int j = 0; j < n_columns_; ++j) {
    Entry* x = data_ + n_local_rows_ * j;
    const Entry factor(factors[j]);
    for_each_entry(
        {"block scale", flops}, n_local_rows_, KOKKOS_LAMBDA(std::size_t i) { x[i] *= factor; });
  }
}

template <class Scalar>
std::vector<double> MultiVector<Scalar>::column_norms() const {
  const LogEvent event("block norms");
  log_kernel_flops(2.0 * reals_in<Scalar> * view().size());
  const auto local_square = [&](int j, double unit) {
    const auto reals = reals_on_device<Scalar>(data_ + n_local_rows_ * j, n_local_rows_);
    return sum_of_squares(reals.data(), reals.size(), unit);
  };
  std::vector<double> norms(n_columns_);
  for (int j = 0; j < n_columns_; ++j) norms[j] = local_square(j, 1);
  mpi::sum(comm_, norms.data(), n_columns_);
  for (int j = 0; j < n_columns_; ++j) {
    // The squares may have left the range of double, although the norm has not.
    const double unit = std::isnormal(norms[j]) ? 1 : norms[j] > 1 ? 0x1p600 : 0x1p-600;
    norms[j] = unit * std::sqrt(unit == 1 ? norms[j] : mpi::sum(comm_, local_square(j, unit)));
  }
  return norms;
}

template <class Scalar>
DenseMatrix<Scalar> MultiVector<Scalar>::gram(const MultiVector& y) const {
  require_rows_of(y, "gram");
  const LogEvent event("block Gram matrix");
  DenseMatrix<Scalar> result(n_columns_, y.n_columns_);
  const std::size_t size = result.entries().size();
  log_kernel_flops(flops_per_term<Scalar> * size * n_local_rows_);
  if constexpr (on_gpu)
    download(result.data(), detail::gram_on_device(tall(*this), tall(y)).data(), size);
  else
    detail::gemm<Scalar>(detail::Operand::adjoint, n_columns_, y.n_columns_, n_local_rows_, 1,
                         on_host(*this), on_host(y), 0, result.data());
  mpi::sum(comm_, reinterpret_cast<double*>(result.data()), size * reals_in<Scalar>);
  return result;
}

template <class Scalar>
void MultiVector<Scalar>::assign_product(const MultiVector& x, const DenseMatrix<Scalar>& a) {
  multiply(1, x, a, false);
}

template <class Scalar>
void MultiVector<Scalar>::add_product(Scalar factor, const MultiVector& x,
                                      const DenseMatrix<Scalar>& a) {
  multiply(factor, x, a, true);
}

template <class Scalar>
void MultiVector<Scalar>::multiply(Scalar factor, const MultiVector& x,
                                   const DenseMatrix<Scalar>& a, bool adds) {
  const char* operation = adds ? "add_product" : "assign_product";
  require_rows_of(x, operation);
  require_apart_from(x, operation);
  if (a.n_rows() != x.n_columns_ || a.n_columns() != n_columns_)
    throw UsageError(fmt::format("MultiVector::{}: the matrix is {} x {}, but must be {} x {}.",
                                 operation, a.n_rows(), a.n_columns(), x.n_columns_, n_columns_));
  const LogEvent event("block product");
  log_kernel_flops(flops_per_term<Scalar> * a.entries().size() * n_local_rows_);
  if constexpr (on_gpu) {
    const auto entries = detail::allocate<Entry>("dense factor", a.entries().size());
    upload(entries.data(), a.entries());
    const detail::TallBlock<Entry> small{entries.data(), tall(x).n_columns, tall(*this).n_columns};
    detail::BlockProduct<Entry>{tall(*this), Entry(factor), tall(x), small, adds}.run();
  } else {
    detail::gemm<Scalar>(detail::Operand::plain, n_local_rows_, n_columns_, x.n_columns_, factor,
                         on_host(x), a.entries().data(), adds ? 1 : 0, on_host(*this));
  }
}

template <class Scalar>
void MultiVector<Scalar>::require_rows_of(const MultiVector& x, const char* operation) const {
  if (x.fingerprint_ != fingerprint_)
    throw UsageError(fmt::format(
        "MultiVector::{}: the rows of the two blocks are spread differently over the ranks.",
        operation));
}

// This goes by column numbers and not by addresses, so that a rank without rows agrees.
template <class Scalar>
void MultiVector<Scalar>::require_apart_from(const MultiVector& x, const char* operation) const {
  if (storage_ == x.storage_ &&
      std::max(first_column_, x.first_column_) <
          std::min(first_column_ + n_columns_, x.first_column_ + x.n_columns_))
    throw UsageError(fmt::format(
        "MultiVector::{}: the result shares columns with the argument. Write to another block.",
        operation));
}

template class MultiVector<double>;
template class MultiVector<std::complex<double>>;

}  // namespace sumac
