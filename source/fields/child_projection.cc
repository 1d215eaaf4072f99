#include "child_projection.h"

#include <cmath>
#include <numeric>

namespace sumac::detail {
namespace {

/// The Gauss rule that integrates two shape functions times the Jacobian's determinant exactly.
Rule rule_for_mass(const SpaceArrays& space) {
  return gauss_rule(space.degree + (space.mesh->dim * space.mesh->mapping_degree + 1) / 2);
}

double sum_of_products(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

ChildProjection::ChildProjection(const SpaceArrays& space)
    : space_(&space),
      rule_(rule_for_mass(space)),
      weights_(grid_weights(space.mesh->dim, rule_.weights)),
      geometry_(space.mesh->dim, space.mesh->mapping_degree, space.mesh->dim, rule_.points),
      field_(space.mesh->dim, space.degree, space.n_components, rule_.points),
      JxW_(weights_.size() << space.mesh->dim),
      values_(space.n_components, JxW_) {
  Numbers points;
  for (const int half : {0, 1})
    for (const double x : in_half(rule_.points, half)) points.push_back(x);
  const Numbers unknowns = gauss_rule(space.degree + 1).points;
  to_points_ = lagrange_values(unknowns, points);
  to_nodes_ = lagrange_values(unknowns, element_nodes(space.degree));
  for (std::size_t i = 0; i < unknowns.size(); ++i)
    for (std::size_t q = 0; q < points.size(); ++q) {
      const double shape = to_points_[q * unknowns.size() + i];
      from_points_.push_back(shape);
      squares_from_points_.push_back(shape * shape);
    }
}

void ChildProjection::set_child(int child, std::size_t cell, const double* nodal) {
  const int dim = space_->mesh->dim;
  const int n = static_cast<int>(rule_.points.size());
  // Far from the origin, only differences of nodes give an accurate Jacobian.
  const double* nodes = geometry_of(*space_->mesh, cell);
  Numbers offsets(static_cast<std::size_t>(space_->mesh->nodes_per_cell()) * dim);
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = nodes[i] - nodes[i % dim];
  compute_jacobians(dim, geometry_, offsets.data(), jacobians_);

  const Numbers& values = field_.values(nodal);
  for (std::size_t q = 0; q < weights_.size(); ++q) {
    const auto place = grid_place(static_cast<int>(q), n);
    std::size_t point = 0;
    for (int d = dim - 1; d >= 0; --d) point = (2 * point + (child >> d & 1)) * n + place[d];
    JxW_[point] = weights_[q] * determinant(jacobians_[q]);
    for (std::size_t c = 0; c < values_.size(); ++c)
      values_[c][point] = values[q * values_.size() + c];
  }
}

void ChildProjection::project(double* nodal) const {
  const Numbers mass_diagonal = integrate(squares_from_points_, Numbers(JxW_.size(), 1));
  for (std::size_t c = 0; c < values_.size(); ++c) {
    // Differences to one value keep a constant exact. Their squares cannot overflow in this unit.
    Numbers values = values_[c];
    const double first = values[0];
    double unit = 0;
    for (double& value : values) unit = std::max(unit, std::abs(value -= first));
    if (unit == 0) unit = 1;
    for (double& value : values) value /= unit;

    const Numbers coefficients = solve(values, mass_diagonal);
    // This shift keeps the integral exact, wherever the iteration has stopped.
    const double shift = mean_of(values) - mean_of(to_points(coefficients));
    const Numbers at_nodes = sweep(to_nodes_, space_->degree + 1, coefficients);
    for (std::size_t i = 0; i < at_nodes.size(); ++i)
      nodal[i * values_.size() + c] = first + unit * (at_nodes[i] + shift);
  }
}

// Conjugate gradients with Jacobi's preconditioner, which take one step on an affine cell.
ChildProjection::Numbers ChildProjection::solve(const Numbers& values,
                                                const Numbers& mass_diagonal) const {
  const std::size_t n = mass_diagonal.size();
  Numbers residual = integrate(from_points_, values);
  Numbers solution(n);
  Numbers direction(n);
  Numbers scaled(n);
  const double tolerance = 1e-30 * std::accumulate(JxW_.begin(), JxW_.end(), 0.0);
  double previous = HUGE_VAL;
  for (std::size_t iteration = 0; iteration < 2 * n; ++iteration) {
    for (std::size_t i = 0; i < n; ++i) scaled[i] = residual[i] / mass_diagonal[i];
    const double square = sum_of_products(residual, scaled);
    if (!(square > tolerance)) break;
    for (std::size_t i = 0; i < n; ++i) direction[i] = scaled[i] + square / previous * direction[i];
    const Numbers product = integrate(from_points_, to_points(direction));
    const double step = square / sum_of_products(direction, product);
    for (std::size_t i = 0; i < n; ++i) {
      solution[i] += step * direction[i];
      residual[i] -= step * product[i];
    }
    previous = square;
  }
  return solution;
}

ChildProjection::Numbers ChildProjection::sweep(const Numbers& table, std::size_t n_in,
                                                Numbers tensor) const {
  const std::size_t n_out = table.size() / n_in;
  // Each pass contracts the fastest index, and makes the new one the slowest.
  for (int d = 0; d < space_->mesh->dim; ++d) {
    const std::size_t n_lines = tensor.size() / n_in;
    Numbers result(n_out * n_lines);
    for (std::size_t row = 0; row < n_out; ++row) {
      const double* factors = &table[row * n_in];
      for (std::size_t line = 0; line < n_lines; ++line)
        result[row * n_lines + line] =
            std::inner_product(factors, factors + n_in, &tensor[line * n_in], 0.0);
    }
    tensor = std::move(result);
  }
  return tensor;
}

ChildProjection::Numbers ChildProjection::to_points(const Numbers& coefficients) const {
  return sweep(to_points_, space_->degree + 1, coefficients);
}

ChildProjection::Numbers ChildProjection::integrate(const Numbers& table, Numbers values) const {
  for (std::size_t q = 0; q < values.size(); ++q) values[q] *= JxW_[q];
  return sweep(table, 2 * rule_.points.size(), std::move(values));
}

double ChildProjection::mean_of(const Numbers& values) const {
  return sum_of_products(values, JxW_) / std::accumulate(JxW_.begin(), JxW_.end(), 0.0);
}

}  // namespace sumac::detail
