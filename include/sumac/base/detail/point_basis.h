#pragma once

#include <algorithm>
#include <string>

#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/error.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The shape functions of a Lagrange element at any one point, on the host or the device.
class PointBasis {
 public:
  static constexpr int max_degree = 16;

  PointBasis(ReferenceCell cell, int degree) : cell_(cell), degree_(degree) {
    if (degree > max_degree)
      throw InputError("The mapping degree is " + std::to_string(degree) + ", and the limit is " +
                       std::to_string(max_degree) + ".");
    std::copy_n(gauss_lobatto_rule(degree + 1).points.begin(), degree + 1, nodes_);
    for (int i = 0; i <= degree; ++i) {
      denominators_[i] = 1;
      for (int m = 0; m <= degree; ++m)
        if (m != i) denominators_[i] *= nodes_[i] - nodes_[m];
    }
  }

  /// Calls `visit(node, value, derivatives)` for each shape function, in the order of the nodes.
  /// In 2D the last derivative is zero.
  template <class Visit>
  SUMAC_FUNCTION void for_each_node(const Point<3>& xi, const Visit& visit) const {
    const bool is_simplex = cell_.is_simplex();
    // A shape function has a factor for each reference coordinate. On a simplex it has one more,
    // for the barycentric coordinate of vertex 0.
    Factors factors[4];
    factors[2].values[0] = factors[3].values[0] = 1;
    factors[2].slopes[0] = factors[3].slopes[0] = 0;
    double rest = 1;
    for (int d = 0; d < cell_.dim; ++d) {
      if (is_simplex)
        simplex_factors(xi[d], factors[d]);
      else
        line_factors(xi[d], factors[d]);
      rest -= xi[d];
    }
    if (is_simplex) simplex_factors(rest, factors[3]);

    int node = 0;
    for (int k = 0; k <= (cell_.dim == 3 ? degree_ : 0); ++k)
      for (int j = 0; j <= degree_ - (is_simplex ? k : 0); ++j)
        for (int i = 0; i <= degree_ - (is_simplex ? j + k : 0); ++i) {
          const int m = is_simplex ? degree_ - i - j - k : 0;
          const double a = factors[0].values[i];
          const double b = factors[1].values[j];
          const double c = factors[2].values[k];
          const double w = factors[3].values[m];
          const double fall = a * b * c * factors[3].slopes[m];
          visit(node++, a * b * c * w,
                Tensor<double, 3>{factors[0].slopes[i] * b * c * w - fall,
                                  a * factors[1].slopes[j] * c * w - fall,
                                  cell_.dim == 3 ? a * b * factors[2].slopes[k] * w - fall : 0});
        }
  }

 private:
  /// Polynomials in one coordinate, with their derivatives.
  struct Factors {
    double values[max_degree + 1];
    double slopes[max_degree + 1];
  };

  SUMAC_FUNCTION void line_factors(double t, Factors& factors) const {
    for (int i = 0; i <= degree_; ++i) {
      double value = 1;
      double slope = 0;
      for (int m = 0; m <= degree_; ++m) {
        if (m == i) continue;
        slope = slope * (t - nodes_[m]) + value;
        value *= t - nodes_[m];
      }
      factors.values[i] = value / denominators_[i];
      factors.slopes[i] = slope / denominators_[i];
    }
  }

  /// Factor i is the binomial coefficient of `degree t` over i.
  SUMAC_FUNCTION void simplex_factors(double t, Factors& factors) const {
    factors.values[0] = 1;
    factors.slopes[0] = 0;
    for (int i = 0; i < degree_; ++i) {
      const double next = degree_ * t - i;
      factors.values[i + 1] = factors.values[i] * next / (i + 1);
      factors.slopes[i + 1] = (factors.slopes[i] * next + factors.values[i] * degree_) / (i + 1);
    }
  }

  ReferenceCell cell_;
  int degree_;
  /// The 1D nodes of a hypercube, and the denominators of their Lagrange polynomials.
  double nodes_[max_degree + 1] = {};
  double denominators_[max_degree + 1] = {};
};

}  // namespace sumac::detail
