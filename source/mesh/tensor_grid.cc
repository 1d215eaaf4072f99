#include "tensor_grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <numeric>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/detail/simplex.h"

namespace sumac::detail {

std::vector<Point<3>> grid_points(int dim, const std::vector<double>& points_1d) {
  const int n = static_cast<int>(points_1d.size());
  std::vector<Point<3>> points(power(n, dim));
  for (int i = 0; i < power(n, dim); ++i)
    for (int d = 0; d < dim; ++d) points[i][d] = points_1d[grid_place(i, n)[d]];
  return points;
}

std::vector<double> grid_weights(int dim, const std::vector<double>& weights_1d) {
  std::vector<double> weights;
  for (const Point<3>& factors : grid_points(dim, weights_1d))
    weights.push_back(
        std::accumulate(factors.entries, factors.entries + dim, 1.0, std::multiplies<>()));
  return weights;
}

std::vector<int> face_indices(int dim, int n, int face) {
  std::vector<int> indices;
  for (int i = 0; i < power(n, dim); ++i)
    if (grid_place(i, n)[face / 2] == face % 2 * (n - 1)) indices.push_back(i);
  return indices;
}

std::vector<double> element_nodes(int degree) { return gauss_lobatto_rule(degree + 1).points; }

std::string describe_point(int dim, const double* coordinates) {
  return fmt::format("({:.9g})", fmt::join(coordinates, coordinates + dim, ", "));
}

GridEvaluator::GridEvaluator(int dim, int degree, int n_components,
                             const std::array<std::vector<double>, 3>& points)
    : n_sweeps_(dim), n_nodes_(degree + 1), n_components_(n_components) {
  const auto nodes = element_nodes(degree);
  for (int d = 0; d < dim; ++d) {
    value_tables_[d] = lagrange_values(nodes, points[d]);
    derivative_tables_[d] = lagrange_derivatives(nodes, points[d]);
  }
}

GridEvaluator GridEvaluator::on_simplex(int dim, int degree, int n_components,
                                        const std::vector<Point<3>>& points) {
  GridEvaluator evaluator;
  evaluator.n_nodes_ = n_simplex_nodes(dim, degree);
  evaluator.n_components_ = n_components;
  evaluator.value_tables_[0] = simplex_values(dim, degree, points);
  for (int d = 0; d < dim; ++d)
    evaluator.derivative_tables_[d] = simplex_derivatives(dim, degree, points, d);
  return evaluator;
}

const std::vector<double>& GridEvaluator::values(const double* nodal) {
  sweep(nodal, -1, values_);
  return values_;
}

const std::vector<double>& GridEvaluator::derivatives(const double* nodal, int d) {
  sweep(nodal, d, derivatives_[d]);
  return derivatives_[d];
}

// Sums run over differences to the first node of the line. That keeps constants exact, and the
// derivatives accurate on a small cell far from the origin.
void GridEvaluator::sweep(const double* nodal, int differentiated, std::vector<double>& result) {
  const double* in = nodal;
  std::size_t stride = n_components_;
  for (int d = 0; d < n_sweeps_; ++d) {
    // The only sweep of a simplex serves all directions.
    const bool differentiates = d == std::min(differentiated, n_sweeps_ - 1);
    const auto& table = differentiates ? derivative_tables_[differentiated] : value_tables_[d];
    const double constant_part = differentiates ? 0 : 1;
    const std::size_t n_points = table.size() / n_nodes_;
    const std::size_t n_slabs = power(n_nodes_, n_sweeps_ - 1 - d);
    auto& out = d == n_sweeps_ - 1 ? result : partial_results_[d];
    out.resize(n_slabs * n_points * stride);
    for (std::size_t slab = 0; slab < n_slabs; ++slab)
      for (std::size_t q = 0; q < n_points; ++q)
        for (std::size_t k = 0; k < stride; ++k) {
          const double* line = in + slab * n_nodes_ * stride + k;
          double sum = 0;
          for (int i = 1; i < n_nodes_; ++i)
            sum += table[q * n_nodes_ + i] * (line[i * stride] - line[0]);
          out[(slab * n_points + q) * stride + k] = constant_part * line[0] + sum;
        }
    in = out.data();
    stride *= n_points;
  }
}

void compute_jacobians(int dim, GridEvaluator& geometry, const double* nodes,
                       std::vector<Matrix<double, 3>>& jacobians) {
  for (int d = 0; d < dim; ++d) {
    const auto& tangents = geometry.derivatives(nodes, d);
    jacobians.resize(tangents.size() / dim, diagonal_matrix<3>(1.0));
    for (std::size_t q = 0; q < jacobians.size(); ++q)
      for (int e = 0; e < dim; ++e) jacobians[q][e][d] = tangents[q * dim + e];
  }
}

void append_gradients(int dim, GridEvaluator& field, const double* nodal,
                      const std::vector<Matrix<double, 3>>& jacobians,
                      std::vector<Point<3>>& gradients) {
  std::array<const std::vector<double>*, 3> derivatives{};
  for (int d = 0; d < dim; ++d) derivatives[d] = &field.derivatives(nodal, d);
  const std::size_t n = derivatives[0]->size() / jacobians.size();
  for (std::size_t q = 0; q < jacobians.size(); ++q) {
    const auto inv_jacobian = inverse(jacobians[q]);
    for (std::size_t c = 0; c < n; ++c) {
      Point<3>& gradient = gradients.emplace_back();
      for (int d = 0; d < dim; ++d) gradient += (*derivatives[d])[q * n + c] * inv_jacobian[d];
    }
  }
}

std::vector<GridEvaluator> evaluators_by_child(int dim, int degree, int n_components,
                                               const std::array<std::vector<double>, 2>& points) {
  std::vector<GridEvaluator> evaluators;
  evaluators.reserve(1 << dim);
  for (int child = 0; child < 1 << dim; ++child) {
    const auto [i, j, k] = grid_place(child, 2);
    evaluators.emplace_back(dim, degree, n_components, std::array{points[i], points[j], points[k]});
  }
  return evaluators;
}

std::vector<GridEvaluator> child_evaluators(int dim, int degree, int n_components) {
  std::array<std::vector<double>, 2> halves;
  for (const double x : element_nodes(degree))
    for (const int side : {0, 1}) halves[side].push_back((side + x) / 2);
  return evaluators_by_child(dim, degree, n_components, halves);
}

}  // namespace sumac::detail
