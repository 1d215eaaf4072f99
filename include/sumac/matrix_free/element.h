#pragma once

#include <type_traits>

#include "sumac/base/detail/cell_rule.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/mesh/simplices.h"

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

  /// \cond INTERNAL
  static constexpr detail::CellFamily family = detail::CellFamily::hypercube;
  static constexpr bool is_discontinuous = false;
  template <class Other>
  using WithNumber = Element<dim, degree, n_components, n_points_1d, Other, quadrature>;
  /// This element at another degree, with the default quadrature of that degree.
  template <int other>
  using WithDegree = Element<dim, other, n_components, other + 1, Number>;
  template <class Other>
  using WithPointsOf =
      Element<dim, degree, n_components, Other::n_points_1d, Number, Other::quadrature>;
  /// \endcond

  static_assert(dim == 2 || dim == 3, "sumac: the dimension must be 2 or 3");
  static_assert(degree >= 1 && degree <= 8, "sumac: the degree must be from 1 to 8");
  static_assert(n_components >= 1, "sumac: a field needs at least one component");
  static_assert(n_points_1d >= n_nodes_1d && n_points_1d <= 18,
                "sumac: use from degree + 1 to 18 points per direction");
  static_assert(std::is_same_v<Number, double> || std::is_same_v<Number, float>,
                "sumac: the number type must be double or float");
};

/// Like `Element`, for a `discontinuous_space`.
template <int dim_, int degree_, int n_components_ = 1, int n_points_1d_ = degree_ + 1,
          class Number_ = double, Quadrature quadrature_ = Quadrature::gauss>
struct DiscontinuousElement
    : Element<dim_, degree_, n_components_, n_points_1d_, Number_, quadrature_> {
  /// \cond INTERNAL
  static constexpr bool is_discontinuous = true;
  using Continuous = Element<dim_, degree_, n_components_, n_points_1d_, Number_, quadrature_>;

  template <class Other>
  using WithNumber =
      DiscontinuousElement<dim_, degree_, n_components_, n_points_1d_, Other, quadrature_>;
  template <int other>
  using WithDegree = DiscontinuousElement<dim_, other, n_components_, other + 1, Number_>;
  template <class Other>
  using WithPointsOf = DiscontinuousElement<dim_, degree_, n_components_, Other::n_points_1d,
                                            Number_, Other::quadrature>;
  /// \endcond
};

/// Like `Element`, for a mesh of triangles or tetrahedra. The quadrature is exact for polynomials
/// of the degree `exactness`.
template <int dim_, int degree_, int n_components_ = 1, int exactness_ = 2 * degree_,
          class Number_ = double>
struct SimplexElement {
  static constexpr int dim = dim_;
  static constexpr int degree = degree_;
  static constexpr int n_components = n_components_;
  static constexpr int exactness = exactness_;
  using Number = Number_;

  static_assert(dim == 2 || dim == 3, "sumac: the dimension must be 2 or 3");
  static_assert(degree >= 1 && degree <= max_simplex_degree,
                "sumac: on simplices, the degree must be from 1 to 4");
  static_assert(n_components >= 1, "sumac: a field needs at least one component");
  static_assert(exactness >= 2 * degree && exactness <= detail::max_symmetric_exactness,
                "sumac: the exactness must be from twice the degree to 10");
  static_assert(std::is_same_v<Number, double> || std::is_same_v<Number, float>,
                "sumac: the number type must be double or float");

  static constexpr int n_nodes = detail::n_simplex_nodes(dim, degree);
  static constexpr int n_points = detail::n_simplex_points(dim, exactness);

  /// \cond INTERNAL
  static constexpr detail::CellFamily family = detail::CellFamily::simplex;
  static constexpr bool is_discontinuous = false;
  template <class Other>
  using WithNumber = SimplexElement<dim, degree, n_components, exactness, Other>;
  template <int other>
  using WithDegree = SimplexElement<dim, other, n_components, 2 * other, Number>;
  template <class Other>
  using WithPointsOf = SimplexElement<dim, degree, n_components, Other::exactness, Number>;
  /// \endcond
};

namespace detail {

template <class Element>
inline constexpr bool is_simplex = Element::family == CellFamily::simplex;

/// The element of either family with its default quadrature.
template <CellFamily family, int dim, int degree, int n_components = 1, class Number = double>
using DefaultElement =
    std::conditional_t<family == CellFamily::simplex,
                       SimplexElement<dim, degree, n_components, 2 * degree, Number>,
                       Element<dim, degree, n_components, degree + 1, Number>>;

}  // namespace detail
}  // namespace sumac
