#pragma once

#include <cstddef>
#include <vector>

namespace sumac {

/// A small matrix on the host, stored column by column. Each rank holds all of it.
template <class Scalar>
class DenseMatrix {
 public:
  DenseMatrix() = default;
  /// A matrix of zeros.
  DenseMatrix(int n_rows, int n_columns)
      : n_rows_(n_rows), n_columns_(n_columns), entries_(std::size_t{1} * n_rows * n_columns) {}

  int n_rows() const { return n_rows_; }
  int n_columns() const { return n_columns_; }

  Scalar& operator()(int i, int j) { return entries_[i + std::size_t{1} * n_rows_ * j]; }
  Scalar operator()(int i, int j) const { return entries_[i + std::size_t{1} * n_rows_ * j]; }

  Scalar* data() { return entries_.data(); }
  const std::vector<Scalar>& entries() const { return entries_; }

 private:
  int n_rows_ = 0;
  int n_columns_ = 0;
  std::vector<Scalar> entries_;
};

}  // namespace sumac
