#pragma once

#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The Bernstein polynomials of a simplex, B_a = degree! / a! l^a, where a is a `LatticePoint` and
/// l are the barycentric coordinates. They are numbered as the nodes are. The compiler computes the
/// tables.
template <int dim, int degree>
class BernsteinBasis {
 public:
  static constexpr int size = n_simplex_nodes(dim, degree);

  struct Entry {
    int row = 0;
    int column = 0;
    double value = 0;
  };

  /// The mean of B_i B_j over the simplex.
  double gram[size][size] = {};
  /// For each point a and vertex v, the number of a + e_v in the basis of the next degree.
  int raised[size][dim + 1] = {};
  /// The matrix from nodal values to Bernstein coefficients. It is sparse, since a coefficient
  /// depends only on the nodes of the edge or face that it lies on.
  double diagonal[size] = {};
  Entry off_diagonal[size * size / 2 + 1] = {};
  int n_off_diagonal = 0;

  /// A constructor would not do here, because nvcc would silently leave a static object on the
  /// device zero.
  static constexpr SUMAC_FUNCTION BernsteinBasis compute() {
    BernsteinBasis basis{};
    basis.fill();
    return basis;
  }

 private:
  constexpr SUMAC_FUNCTION void fill() {
    LatticePoint points[size] = {};
    for (int i = 0; i < size; ++i) {
      points[i] = lattice_point(dim, degree, i);
      for (int v = 0; v <= dim; ++v) raised[i][v] = simplex_node(dim, shifted(points[i], v, 1));
    }
    for (int i = 0; i < size; ++i)
      for (int j = 0; j < size; ++j) {
        if (j <= i) gram[i][j] = gram[j][i] = mean_of_product(points[i], points[j]);
        if (!lies_within(points[j], points[i])) continue;
        const double value = blossom(points[j], points[i], degree);
        if (i == j)
          diagonal[i] = value;
        else if (value != 0)
          off_diagonal[n_off_diagonal++] = {i, j, value};
      }
  }

  static constexpr SUMAC_FUNCTION double factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
  }

  static constexpr SUMAC_FUNCTION LatticePoint shifted(LatticePoint point, int vertex, int by) {
    point[vertex] += by;
    return point;
  }

  /// Whether `node` is on the smallest vertex, edge or face that holds `point`.
  static constexpr SUMAC_FUNCTION bool lies_within(const LatticePoint& node,
                                                   const LatticePoint& point) {
    for (int v = 0; v <= dim; ++v)
      if (node[v] > 0 && point[v] == 0) return false;
    return true;
  }

  /// The mean of l^a is a! dim! / (|a| + dim)!.
  static constexpr SUMAC_FUNCTION double mean_of_product(const LatticePoint& a,
                                                         const LatticePoint& b) {
    double mean = factorial(degree) * factorial(degree) * factorial(dim);
    for (int v = 0; v <= dim; ++v)
      for (int k = 1; k <= b[v]; ++k) mean = mean * (a[v] + k) / k;
    return mean / factorial(2 * degree + dim);
  }

  /// The shape function of `node` is a product of n linear factors (degree l_v - m) / (m + 1), with
  /// m < node[v]. Its coefficient at `point` is that product's mean over all ways to give each
  /// factor a vertex, with vertex w used point[w] times.
  static constexpr SUMAC_FUNCTION double blossom(const LatticePoint& node,
                                                 const LatticePoint& point, int n) {
    if (n == 0) return 1;
    int v = 0;
    while (node[v] == 0) ++v;
    const int m = node[v] - 1;
    double sum = 0;
    for (int w = 0; w <= dim; ++w)
      if (const int weight = point[w] * (degree * static_cast<int>(w == v) - m); weight != 0)
        sum += weight * blossom(shifted(node, v, -1), shifted(point, w, -1), n - 1);
    return sum / (n * (m + 1));
  }
};

template <int dim, int degree>
SUMAC_FUNCTION const BernsteinBasis<dim, degree>& bernstein_basis() {
  static constexpr auto basis = BernsteinBasis<dim, degree>::compute();
  return basis;
}

}  // namespace sumac::detail
