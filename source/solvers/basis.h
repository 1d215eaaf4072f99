#pragma once

// Dot products and linear combinations of a vector x with a list of vectors. Each kernel takes
// several vectors of the list, so that x is read only once for all of those.

#include <algorithm>
#include <vector>

#include "sumac/linalg/detail/entrywise.h"
#include "sumac/linalg/vector.h"

namespace sumac::detail {

template <class Number>
using VectorList = std::vector<const Vector<Number>*>;

inline constexpr int wide_batch = 8;
inline constexpr int narrow_batch = 2;

/// The entries of `width` vectors from `first` on. Past the end, the last vector is repeated.
template <int width, class Number>
Tensor<const Number*, width> batch_of(const VectorList<Number>& basis, std::size_t first) {
  Tensor<const Number*, width> batch;
  for (int k = 0; k < width; ++k)
    batch[k] = basis[std::min(first + k, basis.size() - 1)]->view().data();
  return batch;
}

/// Appends the products of `x` with the next `width` vectors.
template <int width, class Number>
void append_products(std::vector<double>& products, const VectorList<Number>& basis,
                     const Vector<Number>& x) {
  const Tensor<const Number*, width> batch = batch_of<width>(basis, products.size());
  const Number* values = x.view().data();
  const Sums<width> sums = sum_over_entries<width>(
      {"basis products", 2 * width}, *x.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        Sums<width> terms;
        for (int k = 0; k < width; ++k) terms[k] = double{values[i]} * batch[k][i];
        return terms;
      });
  products.insert(products.end(), sums.entries, sums.entries + width);
}

template <int width, class Number>
void add_batch(Vector<Number>& x, double factor, const std::vector<double>& weights,
               const VectorList<Number>& basis, std::size_t first) {
  const Tensor<const Number*, width> batch = batch_of<width>(basis, first);
  Tensor<Number, width> scaled{};
  for (int k = 0; k < width && first + k < weights.size(); ++k)
    scaled[k] = factor * weights[first + k];
  Number* values = x.view().data();
  for_each_entry(
      {"basis combination", 2 * width}, x.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        Number sum = values[i];
        for (int k = 0; k < width; ++k) sum += scaled[k] * batch[k][i];
        values[i] = sum;
      });
}

/// x += factor * sum_k weights[k] basis[k]
template <class Number>
void add_combination(Vector<Number>& x, double factor, const std::vector<double>& weights,
                     const VectorList<Number>& basis) {
  for (std::size_t first = 0; first < weights.size(); first += wide_batch) {
    if (weights.size() - first > narrow_batch)
      add_batch<wide_batch>(x, factor, weights, basis, first);
    else
      add_batch<narrow_batch>(x, factor, weights, basis, first);
  }
}

/// One pass of classical Gram-Schmidt against an orthonormal basis. Returns what it subtracted.
template <class Number>
std::vector<double> subtract_projection(Vector<Number>& x, const VectorList<Number>& basis) {
  std::vector<double> products;
  while (products.size() < basis.size()) {
    if (basis.size() - products.size() > narrow_batch)
      append_products<wide_batch>(products, basis, x);
    else
      append_products<narrow_batch>(products, basis, x);
  }
  products.resize(basis.size());
  add_combination(x, -1, products, basis);
  return products;
}

}  // namespace sumac::detail
