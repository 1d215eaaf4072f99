#pragma once

#include <vector>

#include "sumac/base/macros.h"

namespace sumac::detail {

/// A quadrature rule on [0, 1], with ascending points.
struct Rule {
  std::vector<double> points;
  std::vector<double> weights;
};

Rule gauss_rule(int n_points);
Rule gauss_lobatto_rule(int n_points);

/// The Lagrange polynomials on `nodes`, at `points`. Entry `q * nodes.size() + i` is l_i(x_q).
std::vector<double> lagrange_values(const std::vector<double>& nodes,
                                    const std::vector<double>& points);

/// As `lagrange_values`, for l_i'(x_q).
std::vector<double> lagrange_derivatives(const std::vector<double>& nodes,
                                         const std::vector<double>& points);

constexpr SUMAC_FUNCTION int power(int base, int exponent) {
  int result = 1;
  for (int i = 0; i < exponent; ++i) result *= base;
  return result;
}

}  // namespace sumac::detail
