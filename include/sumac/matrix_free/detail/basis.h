#pragma once

#include "sumac/base/simd.h"
#include "sumac/matrix_free/detail/line_matrix.h"
#include "sumac/matrix_free/detail/simplex_basis.h"
#include "sumac/matrix_free/element.h"

namespace sumac::detail {

template <class Element>
CellRule rule_of() {
  if constexpr (is_simplex<Element>)
    return CellRule::on_simplices(Element::exactness);
  else
    return Element::quadrature == Quadrature::gauss ? gauss_rule(Element::n_points_1d)
                                                    : gauss_lobatto_rule(Element::n_points_1d);
}

/// The 1D tables of an element. They are copied into the functor, where a GPU reads them as
/// constants.
template <class Element>
struct HypercubeBasis {
  using Number = typename Element::Number;
  static constexpr int n_nodes = Element::n_nodes_1d;
  static constexpr int n_points = Element::n_points_1d;
  static constexpr bool is_collocated = Element::is_collocated;

  /// Interpolates from the nodes to the quadrature points.
  LineMatrix<Simd<Number>, n_points, n_nodes> values;
  /// Maps the values at the points to the derivatives there.
  LineMatrix<Simd<Number>, n_points, n_points, Reflection::flips_sign> derivatives;
  Number points[n_points];
  Number weights[n_points];

  static const HypercubeBasis& get() {
    static const HypercubeBasis basis(rule_of<Element>().line);
    return basis;
  }

 private:
  explicit HypercubeBasis(const Rule& rule)
      : values(lagrange_values(gauss_lobatto_rule(n_nodes).points, rule.points)),
        derivatives(lagrange_derivatives(rule.points, rule.points)) {
    for (int q = 0; q < n_points; ++q) {
      points[q] = rule.points[q];
      weights[q] = rule.weights[q];
    }
  }
};

}  // namespace sumac::detail
