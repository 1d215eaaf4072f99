#include "sumac/linalg/detail/dense_algebra.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <type_traits>

#include "sumac/base/log.h"

// Fortran passes the length of each string after all other arguments.
extern "C" {
using Gemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                  const void*, const int*, const void*, const int*, const void*, void*, const int*,
                  std::size_t, std::size_t);
Gemm dgemm_, zgemm_;
void dgeqr2_(const int*, const int*, double*, const int*, double*, double*, int*);
void dorg2r_(const int*, const int*, const int*, double*, const int*, const double*, double*, int*);
void dsygv_(const int*, const char*, const char*, const int*, double*, const int*, double*,
            const int*, double*, double*, const int*, int*, std::size_t, std::size_t);
}

namespace sumac::detail {
namespace {

bool is_finite(const DenseMatrix<double>& a) {
  return std::all_of(a.entries().begin(), a.entries().end(),
                     [](double entry) { return std::isfinite(entry); });
}

}  // namespace

template <class Scalar>
void gemm(Operand form, int m, int n, int k, Scalar alpha, const Scalar* a, const Scalar* b,
          Scalar beta, Scalar* c) {
  if (m == 0 || n == 0) return;
  const auto form_of_a = static_cast<char>(form);
  const int rows_of_a = std::max(1, form == Operand::plain ? m : k);
  const int rows_of_b = std::max(1, k);
  Gemm* routine = std::is_same_v<Scalar, double> ? dgemm_ : zgemm_;
  routine(&form_of_a, "N", &m, &n, &k, &alpha, a, &rows_of_a, b, &rows_of_b, &beta, c, &m, 1, 1);
}

template void gemm(Operand, int, int, int, double, const double*, const double*, double, double*);
using Complex = std::complex<double>;
template void gemm(Operand, int, int, int, Complex, const Complex*, const Complex*, Complex,
                   Complex*);

DenseMatrix<double> product(Operand form, const DenseMatrix<double>& a,
                            const DenseMatrix<double>& b) {
  DenseMatrix<double> c(form == Operand::plain ? a.n_rows() : a.n_columns(), b.n_columns());
  log_flops(2.0 * c.entries().size() * b.n_rows());
  gemm(form, c.n_rows(), c.n_columns(), b.n_rows(), 1.0, a.entries().data(), b.entries().data(),
       0.0, c.data());
  return c;
}

DenseMatrix<double> select_columns(const DenseMatrix<double>& a, const std::vector<int>& columns) {
  DenseMatrix<double> selected(a.n_rows(), static_cast<int>(columns.size()));
  for (int j = 0; j < selected.n_columns(); ++j)
    for (int i = 0; i < a.n_rows(); ++i) selected(i, j) = a(i, columns[j]);
  return selected;
}

DenseMatrix<double> orthonormal_basis(const DenseMatrix<double>& a) {
  const int m = a.n_rows();
  const int n = std::min(m, a.n_columns());
  DenseMatrix<double> q(m, n);
  if (n == 0) return q;
  std::copy_n(a.entries().begin(), q.entries().size(), q.data());
  std::vector<double> reflector_scales(n);
  std::vector<double> work(n);
  int info = 0;
  dgeqr2_(&m, &n, q.data(), &m, reflector_scales.data(), work.data(), &info);
  dorg2r_(&m, &n, &n, q.data(), &m, reflector_scales.data(), work.data(), &info);
  return q;
}

std::optional<DenseEigenpairs> eigenpairs(DenseMatrix<double> a, DenseMatrix<double> b) {
  const LogEvent event("dense eigenpairs");
  if (!is_finite(a) || !is_finite(b)) return std::nullopt;
  const int n = a.n_rows();
  const int stride = std::max(1, n);
  const int a_x_equals_lambda_b_x = 1;
  const int work_size = 64 * stride;
  std::vector<double> values(n);
  std::vector<double> work(work_size);
  int info = 0;
  dsygv_(&a_x_equals_lambda_b_x, "V", "U", &n, a.data(), &stride, b.data(), &stride, values.data(),
         work.data(), &work_size, &info, 1, 1);
  if (info != 0) return std::nullopt;
  return DenseEigenpairs{std::move(values), std::move(a)};
}

}  // namespace sumac::detail
