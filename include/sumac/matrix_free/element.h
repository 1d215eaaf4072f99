#pragma once

#include <type_traits>

#include "sumac/base/detail/polynomials.h"

namespace sumac {

enum class Quadrature { gauss, gauss_lobatto };

/// All that a kernel knows at compile time: the Lagrange element, the quadrature with
/// `n_points_1d` points per direction, and the precision.
template <int dim_, int degree_, int n_components_ = 1, int n_points_1d_ = degree_ + 1,
          class Number_ = double, Quadrature quadrature_ = Quadrature::gauss>
struct Element {
  static constexpr int dim = dim_;
  static constexpr int degree = degree_;
  static constexpr int n_components = n_components_;
  static constexpr int n_nodes_1d = degree + 1;
  static constexpr int n_points_1d = n_points_1d_;
  static constexpr int n_nodes = detail::power(n_nodes_1d, dim);
  static constexpr int n_points = detail::power(n_points_1d, dim);
  static constexpr Quadrature quadrature = quadrature_;
  using Number = Number_;

  /// Whether the points are the nodes, so that nothing needs to be interpolated.
  static constexpr bool is_collocated =
      quadrature == Quadrature::gauss_lobatto && n_points_1d == n_nodes_1d;

  static_assert(dim == 2 || dim == 3, "sumac: the dimension must be 2 or 3");
  static_assert(degree >= 1 && degree <= 8, "sumac: the degree must be from 1 to 8");
  static_assert(n_components >= 1, "sumac: a field needs at least one component");
  static_assert(n_points_1d >= n_nodes_1d && n_points_1d <= 2 * n_nodes_1d,
                "sumac: use from degree + 1 to 2 * (degree + 1) points per direction");
  static_assert(std::is_same_v<Number, double> || std::is_same_v<Number, float>,
                "sumac: the number type must be double or float");
};

}  // namespace sumac
