#pragma once

#include "host_matrix.h"
#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// One rank's rows of a sparse matrix, compressed, on the device.
template <class Number>
struct SparseMatrix {
  DeviceArray<std::size_t> starts;
  DeviceArray<LocalIndex> columns;
  DeviceArray<Number> values;

  std::size_t n_rows() const { return starts.size() - 1; }
};

/// Copies a matrix to the device, and rounds its values to single precision.
template <class Number>
SparseMatrix<float> to_device(const HostRows<Number>& rows);

SparseMatrix<float> rounded_to_float(const SparseMatrix<double>& matrix);

/// Drops the zero blocks from a matrix that consists of dense blocks of m by n entries.
SparseMatrix<double> without_zero_blocks(const SparseMatrix<double>& matrix, LocalIndex m,
                                         LocalIndex n, bool keeps_diagonal);

/// The transpose of a matrix with `n_columns` columns.
SparseMatrix<float> transposed_to_device(const HostRows<float>& rows, std::size_t n_columns);

/// y = matrix x, or with `adds`, y += matrix x. Rows and columns count the stored entries of the
/// vectors, and no ghost is exchanged. The result repeats bit for bit.
void multiply(Vector<float>& y, const SparseMatrix<float>& matrix, const Vector<float>& x,
              bool adds = false);

}  // namespace sumac::detail
