#pragma once

// BLAS and LAPACK, on the host.

#include <optional>
#include <vector>

#include "sumac/linalg/dense_matrix.h"

namespace sumac::detail {

enum class Operand : char { plain = 'N', adjoint = 'C' };

/// c = alpha form(a) b + beta c, where c is m x n and the sums have k terms. The matrices are
/// stored column by column without gaps. If beta is zero, c is not read.
template <class Scalar>
void gemm(Operand form, int m, int n, int k, Scalar alpha, const Scalar* a, const Scalar* b,
          Scalar beta, Scalar* c);

/// form(a) b
DenseMatrix<double> product(Operand form, const DenseMatrix<double>& a,
                            const DenseMatrix<double>& b);

/// Some columns of `a`, in the given order.
DenseMatrix<double> select_columns(const DenseMatrix<double>& a, const std::vector<int>& columns);

/// Orthonormal columns whose span contains the columns of `a`, even if those are dependent. There
/// are as many as `a` has columns, or rows if those are fewer.
DenseMatrix<double> orthonormal_basis(const DenseMatrix<double>& a);

struct DenseEigenpairs {
  std::vector<double> values;  ///< In ascending order.
  DenseMatrix<double> vectors;
};

/// Solves a x = lambda b x for b-orthonormal x, from the upper triangles of symmetric matrices.
/// Returns nothing unless all entries are finite and b is positive definite.
std::optional<DenseEigenpairs> eigenpairs(DenseMatrix<double> a, DenseMatrix<double> b);

}  // namespace sumac::detail
