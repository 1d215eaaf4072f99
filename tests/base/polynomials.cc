#include "sumac/base/detail/polynomials.h"

#include <cmath>

#include "support/testing.h"

namespace sumac::detail {
namespace {

double integral_of_power(const Rule& rule, int exponent) {
  double sum = 0;
  for (std::size_t q = 0; q < rule.points.size(); ++q)
    sum += rule.weights[q] * std::pow(rule.points[q], exponent);
  return sum;
}

TEST(Quadrature, IsExactUpToItsDegree) {
  for (int n = 2; n <= 18; ++n) {
    for (int k = 0; k < 2 * n; ++k)
      EXPECT_NEAR(integral_of_power(gauss_rule(n), k), 1.0 / (k + 1), 1e-15);
    for (int k = 0; k < 2 * n - 2; ++k)
      EXPECT_NEAR(integral_of_power(gauss_lobatto_rule(n), k), 1.0 / (k + 1), 1e-15);
    EXPECT_EQ(gauss_lobatto_rule(n).points.front(), 0.0);
    EXPECT_EQ(gauss_lobatto_rule(n).points.back(), 1.0);
  }
}

TEST(Lagrange, ReproducesAPolynomialAndItsDerivative) {
  const auto nodes = gauss_lobatto_rule(6).points;
  const std::vector<double> point{0.3};
  const auto values = lagrange_values(nodes, point);
  const auto derivatives = lagrange_derivatives(nodes, point);
  double value = 0;
  double derivative = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    value += values[i] * std::pow(nodes[i], 5);
    derivative += derivatives[i] * std::pow(nodes[i], 5);
  }
  EXPECT_NEAR(value, std::pow(0.3, 5), 1e-15);
  EXPECT_NEAR(derivative, 5 * std::pow(0.3, 4), 1e-14);
}

}  // namespace
}  // namespace sumac::detail
