#include "simplex_map.h"

#include <algorithm>
#include <cmath>

#include "sumac/base/detail/simplex.h"

namespace sumac::detail {

SimplexMap::SimplexMap(int dim, int degree, const std::vector<Point<3>>& points)
    : dim_(dim),
      n_nodes_(n_simplex_nodes(dim, degree)),
      values_(simplex_values(dim, degree, points)) {
  // Coordinates such as 1/3 are rounded, but the nodes off a face must have no weight on it.
  for (double& value : values_)
    if (std::abs(value) < 1e-14) value = 0;
  for (int d = 0; d < dim; ++d) derivatives_[d] = simplex_derivatives(dim, degree, points, d);
  for (auto row = values_.begin(); row != values_.end(); row += n_nodes_)
    nearest_nodes_.push_back(std::max_element(row, row + n_nodes_) - row);
}

Point<3> SimplexMap::weighted_offsets(const std::vector<double>& weights, const double* nodes,
                                      std::size_t point) const {
  const double* origin = nodes + nearest_nodes_[point] * dim_;
  Point<3> sum{};
  for (int node = 0; node < n_nodes_; ++node, nodes += dim_) {
    const double weight = weights[point * n_nodes_ + node];
    if (weight == 0) continue;
    sum[0] += weight * (nodes[0] - origin[0]);
    sum[1] += weight * (nodes[1] - origin[1]);
    if (dim_ == 3) sum[2] += weight * (nodes[2] - origin[2]);
  }
  return sum;
}

void SimplexMap::write_points(const double* nodes, double* result) const {
  for (std::size_t point = 0; point < nearest_nodes_.size(); ++point) {
    const Point<3> offset = weighted_offsets(values_, nodes, point);
    for (int d = 0; d < dim_; ++d) *result++ = nodes[nearest_nodes_[point] * dim_ + d] + offset[d];
  }
}

Matrix<double, 3> SimplexMap::jacobian(const double* nodes, std::size_t point) const {
  auto tangents = diagonal_matrix<3>(1.0);
  for (int d = 0; d < dim_; ++d) tangents[d] = weighted_offsets(derivatives_[d], nodes, point);
  return transpose(tangents);
}

}  // namespace sumac::detail
