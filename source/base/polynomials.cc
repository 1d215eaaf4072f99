#include "sumac/base/detail/polynomials.h"

#include <cmath>

namespace sumac::detail {
namespace {

// Extended precision makes the tables correct to the last bit of a double.
using Real = long double;

struct Legendre {
  Real value;
  Real derivative;
};

Legendre legendre(int degree, Real x) {
  Legendre previous{0, 0};
  Legendre current{1, 0};
  for (int k = 0; k < degree; ++k) {
    const Legendre next{((2 * k + 1) * x * current.value - k * previous.value) / (k + 1),
                        x * current.derivative + (k + 1) * current.value};
    previous = current;
    current = next;
  }
  return current;
}

const Real pi = std::acos(Real{-1});
constexpr int newton_steps = 10;

/// The product of (x - x_j) / (x_i - x_j) over all j but i and `skipped`.
Real lagrange_factors(const std::vector<double>& nodes, std::size_t i, std::size_t skipped,
                      Real x) {
  Real product = 1;
  for (std::size_t j = 0; j < nodes.size(); ++j)
    if (j != i && j != skipped) product *= (x - nodes[j]) / (Real{nodes[i]} - nodes[j]);
  return product;
}

}  // namespace

// The points are the roots of P_n.
Rule gauss_rule(int n_points) {
  Rule rule;
  for (int i = 0; i < n_points; ++i) {
    Real x = -std::cos(pi * (4 * i + 3) / (4 * n_points + 2));
    for (int step = 0; step < newton_steps; ++step) {
      const auto p = legendre(n_points, x);
      x -= p.value / p.derivative;
    }
    const Real slope = legendre(n_points, x).derivative;
    rule.points.push_back((1 + x) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

// The points are the roots of (1 - x^2) P_m' with m = n - 1, whose derivative is -m n P_m.
Rule gauss_lobatto_rule(int n_points) {
  const int m = n_points - 1;
  Rule rule;
  for (int i = 0; i < n_points; ++i) {
    Real x = -std::cos(pi * i / m);
    for (int step = 0; step < newton_steps; ++step) {
      const auto p = legendre(m, x);
      x += (1 - x * x) * p.derivative / (m * n_points * p.value);
    }
    const Real value = legendre(m, x).value;
    rule.points.push_back((1 + x) / 2);
    rule.weights.push_back(1 / (m * n_points * value * value));
  }
  return rule;
}

std::vector<double> lagrange_values(const std::vector<double>& nodes,
                                    const std::vector<double>& points) {
  std::vector<double> table;
  for (const double x : points)
    for (std::size_t i = 0; i < nodes.size(); ++i)
      table.push_back(lagrange_factors(nodes, i, i, x));
  return table;
}

std::vector<double> lagrange_derivatives(const std::vector<double>& nodes,
                                         const std::vector<double>& points) {
  std::vector<double> table;
  for (const double x : points)
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      Real sum = 0;
      for (std::size_t k = 0; k < nodes.size(); ++k)
        if (k != i) sum += lagrange_factors(nodes, i, k, x) / (Real{nodes[i]} - nodes[k]);
      table.push_back(sum);
    }
  return table;
}

}  // namespace sumac::detail
