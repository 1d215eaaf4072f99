#pragma once

#include <cmath>
#include <type_traits>

#include "sumac/base/macros.h"

namespace sumac {

/// A short vector of `n` entries. Nested, it is a matrix that is stored by rows. `Tensor<...>{}`
/// is zero.
template <class T, int n>
struct Tensor {
  T entries[n];

  SUMAC_FUNCTION constexpr T& operator[](int i) { return entries[i]; }
  SUMAC_FUNCTION constexpr const T& operator[](int i) const { return entries[i]; }
};

template <int dim, class T = double>
using Point = Tensor<T, dim>;

template <class T, int rows, int columns = rows>
using Matrix = Tensor<Tensor<T, columns>, rows>;

namespace detail {

template <class T>
inline constexpr bool is_tensor = false;
template <class T, int n>
inline constexpr bool is_tensor<Tensor<T, n>> = true;

template <class T>
using IfScalar = std::enable_if_t<!is_tensor<T>, int>;

}  // namespace detail

template <class A, class B, int n>
SUMAC_FUNCTION auto operator+(const Tensor<A, n>& a, const Tensor<B, n>& b) {
  Tensor<decltype(a[0] + b[0]), n> sum;
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
  return sum;
}

template <class A, class B, int n>
SUMAC_FUNCTION auto operator-(const Tensor<A, n>& a, const Tensor<B, n>& b) {
  Tensor<decltype(a[0] - b[0]), n> difference;
  for (int i = 0; i < n; ++i) difference[i] = a[i] - b[i];
  return difference;
}

template <class T, int n>
SUMAC_FUNCTION Tensor<T, n> operator-(const Tensor<T, n>& a) {
  Tensor<T, n> negative;
  for (int i = 0; i < n; ++i) negative[i] = -a[i];
  return negative;
}

template <class S, class T, int n, detail::IfScalar<S> = 0>
SUMAC_FUNCTION auto operator*(const S& factor, const Tensor<T, n>& a) {
  Tensor<decltype(factor * a[0]), n> product;
  for (int i = 0; i < n; ++i) product[i] = factor * a[i];
  return product;
}

template <class S, class T, int n, detail::IfScalar<S> = 0>
SUMAC_FUNCTION auto operator*(const Tensor<T, n>& a, const S& factor) {
  return factor * a;
}

template <class S, class T, int n, detail::IfScalar<S> = 0>
SUMAC_FUNCTION auto operator/(const Tensor<T, n>& a, const S& divisor) {
  return (1.0 / divisor) * a;
}

template <class A, class B, int n>
SUMAC_FUNCTION Tensor<A, n>& operator+=(Tensor<A, n>& a, const Tensor<B, n>& b) {
  return a = a + b;
}

template <class A, class B, int n>
SUMAC_FUNCTION Tensor<A, n>& operator-=(Tensor<A, n>& a, const Tensor<B, n>& b) {
  return a = a - b;
}

/// The sum of all entrywise products: a . b for vectors, and A : B for matrices.
template <class A, class B, int n>
SUMAC_FUNCTION auto dot(const Tensor<A, n>& a, const Tensor<B, n>& b) {
  if constexpr (detail::is_tensor<A>) {
    auto sum = dot(a[0], b[0]);
    for (int i = 1; i < n; ++i) sum = sum + dot(a[i], b[i]);
    return sum;
  } else {
    auto sum = a[0] * b[0];
    for (int i = 1; i < n; ++i) sum = sum + a[i] * b[i];
    return sum;
  }
}

template <class T, int n>
SUMAC_FUNCTION auto norm(const Tensor<T, n>& a) {
  using std::sqrt;
  return sqrt(dot(a, a));
}

template <class T>
SUMAC_FUNCTION Tensor<T, 3> cross(const Tensor<T, 3>& a, const Tensor<T, 3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The matrix a b^T of two vectors.
template <class A, class B, int rows, int columns, detail::IfScalar<A> = 0, detail::IfScalar<B> = 0>
SUMAC_FUNCTION auto outer(const Tensor<A, rows>& a, const Tensor<B, columns>& b) {
  Tensor<decltype(a[0] * b), rows> product;
  for (int i = 0; i < rows; ++i) product[i] = a[i] * b;
  return product;
}

/// Entry i is a[i] b[i]. If `b` is a matrix, such as a gradient, that scales its rows.
template <class A, class B, int n, detail::IfScalar<A> = 0>
SUMAC_FUNCTION auto entrywise_product(const Tensor<A, n>& a, const Tensor<B, n>& b) {
  Tensor<decltype(a[0] * b[0]), n> product;
  for (int i = 0; i < n; ++i) product[i] = a[i] * b[i];
  return product;
}

/// The matrix-vector product.
template <class A, class B, int rows, int columns, detail::IfScalar<B> = 0>
SUMAC_FUNCTION auto operator*(const Matrix<A, rows, columns>& a, const Tensor<B, columns>& x) {
  Tensor<decltype(a[0][0] * x[0]), rows> product;
  for (int i = 0; i < rows; ++i) product[i] = dot(a[i], x);
  return product;
}

/// The product of a row vector and a matrix.
template <class A, class B, int rows, int columns, detail::IfScalar<A> = 0>
SUMAC_FUNCTION auto operator*(const Tensor<A, rows>& x, const Matrix<B, rows, columns>& b) {
  auto product = x[0] * b[0];
  for (int i = 1; i < rows; ++i) product += x[i] * b[i];
  return product;
}

/// The matrix product.
template <class A, class B, int rows, int inner, int columns>
SUMAC_FUNCTION auto operator*(const Matrix<A, rows, inner>& a, const Matrix<B, inner, columns>& b) {
  Tensor<decltype(a[0] * b), rows> product;
  for (int i = 0; i < rows; ++i) product[i] = a[i] * b;
  return product;
}

template <class T, int rows, int columns>
SUMAC_FUNCTION Matrix<T, columns, rows> transpose(const Matrix<T, rows, columns>& a) {
  Matrix<T, columns, rows> transposed;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) transposed[j][i] = a[i][j];
  return transposed;
}

template <class T, int n>
SUMAC_FUNCTION Matrix<T, n> symmetrize(const Matrix<T, n>& a) {
  return 0.5 * (a + transpose(a));
}

template <class T, int n>
SUMAC_FUNCTION T trace(const Matrix<T, n>& a) {
  T sum = a[0][0];
  for (int i = 1; i < n; ++i) sum = sum + a[i][i];
  return sum;
}

/// `value` times the identity.
template <int n, class T>
SUMAC_FUNCTION Matrix<T, n> diagonal_matrix(const T& value) {
  Matrix<T, n> result{};
  for (int i = 0; i < n; ++i) result[i][i] = value;
  return result;
}

/// det(A) times the inverse of the transpose of A.
template <class T, int n>
SUMAC_FUNCTION Matrix<T, n> cofactor(const Matrix<T, n>& a) {
  static_assert(n == 2 || n == 3, "sumac: only 2 x 2 and 3 x 3 matrices are inverted");
  if constexpr (n == 2)
    return {Tensor<T, 2>{a[1][1], -a[1][0]}, Tensor<T, 2>{-a[0][1], a[0][0]}};
  else
    return {cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])};
}

template <class T, int n>
SUMAC_FUNCTION T determinant(const Matrix<T, n>& a) {
  return dot(a[0], cofactor(a)[0]);
}

template <class T, int n>
SUMAC_FUNCTION Matrix<T, n> inverse(const Matrix<T, n>& a) {
  return transpose(cofactor(a)) / determinant(a);
}

}  // namespace sumac
