#pragma once

#include <utility>
#include <vector>

#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// A quadrature rule on a reference cell. Coordinates past its dimension are zero.
struct WeightedPoints {
  std::vector<Point<3>> points;
  std::vector<double> weights;
};

/// Up to this degree, the rules on simplices are symmetric and have few points.
inline constexpr int max_symmetric_exactness = 10;

/// The size of `simplex_rule`, for an `exactness` from 1 to `max_symmetric_exactness`.
constexpr SUMAC_FUNCTION int n_simplex_points(int dim, int exactness) {
  constexpr int counts[2][10] = {{1, 3, 6, 6, 7, 12, 15, 16, 19, 25},
                                 {1, 4, 8, 14, 14, 24, 35, 46, 59, 81}};
  return dim == 1 ? exactness / 2 + 1 : counts[dim - 2][exactness - 1];
}

/// A rule with positive weights and interior points, exact for polynomials of degree `exactness`.
WeightedPoints simplex_rule(int dim, int exactness);

/// The quadrature on the cells of one family, and on their faces.
struct CellRule {
  /// The tensor product of a rule, on hypercubes.
  CellRule(Rule line = {}) : line(std::move(line)) {}

  static CellRule on_simplices(int exactness) {
    CellRule rule;
    rule.family = CellFamily::simplex;
    rule.exactness = exactness;
    return rule;
  }

  /// The default rule for elements of a degree. It is exact for their mass matrix on affine cells.
  static CellRule for_degree(CellFamily family, int degree) {
    return family == CellFamily::simplex ? on_simplices(2 * degree)
                                         : CellRule(gauss_rule(degree + 1));
  }

  /// The rule on a cell or a face with `dim` dimensions. A tensor product is in lexicographic
  /// order.
  WeightedPoints in_dimension(int dim) const;
  int n_points(int dim) const;

  bool operator==(const CellRule& other) const {
    return line.points == other.line.points && exactness == other.exactness;
  }

  CellFamily family = CellFamily::hypercube;
  Rule line;          ///< Empty on simplices.
  int exactness = 0;  ///< Zero on hypercubes.
};

}  // namespace sumac::detail
