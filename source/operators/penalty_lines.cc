#include "sumac/operators/detail/regular_faces.h"

namespace sumac::detail {
namespace {

/// Replaces `columns` by the inverse of a positive definite matrix times them. Both are by rows.
void solve_by_elimination(std::vector<double> matrix, int n, std::vector<double>& columns) {
  const int m = columns.size() / n;
  for (int pivot = 0; pivot < n; ++pivot)
    for (int i = 0; i < n; ++i) {
      if (i == pivot) continue;
      const double factor = matrix[i * n + pivot] / matrix[pivot * n + pivot];
      for (int j = 0; j < n; ++j) matrix[i * n + j] -= factor * matrix[pivot * n + j];
      for (int j = 0; j < m; ++j) columns[i * m + j] -= factor * columns[pivot * m + j];
    }
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) columns[i * m + j] /= matrix[i * n + i];
}

}  // namespace

std::vector<double> line_ends(const std::vector<double>& nodes) {
  std::vector<double> rows = lagrange_derivatives(nodes, {0});
  for (double& entry : rows) entry = -entry;
  for (const auto& more : {lagrange_values(nodes, {0, 1}), lagrange_derivatives(nodes, {1})})
    rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

PenaltyLineTables::PenaltyLineTables(int degree, const Rule& rule) {
  const int P = degree + 1;
  const auto nodes = gauss_lobatto_rule(P).points;
  const auto ends = line_ends(nodes);
  end_derivatives.assign(ends.begin(), ends.begin() + P);
  end_derivatives.insert(end_derivatives.end(), ends.end() - P, ends.end());

  const auto values = lagrange_values(nodes, rule.points);
  const auto derivatives = lagrange_derivatives(nodes, rule.points);
  mass.resize(P * P);
  line_operator.resize(P * (P + 4));
  for (int i = 0; i < P; ++i) {
    double* row = &line_operator[i * (P + 4)];
    for (int end = 0; end < 4; ++end) row[end < 2 ? end : P + end] = ends[end * P + i];
    for (std::size_t q = 0; q < rule.points.size(); ++q)
      for (int j = 0; j < P; ++j) {
        mass[i * P + j] += rule.weights[q] * values[q * P + i] * values[q * P + j];
        row[2 + j] += rule.weights[q] * derivatives[q * P + i] * derivatives[q * P + j];
      }
  }
  solve_by_elimination(mass, P, line_operator);
}

}  // namespace sumac::detail
