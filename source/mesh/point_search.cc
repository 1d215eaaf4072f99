#include "point_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <utility>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/mpi.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// The map from reference coordinates to the points of one cell.
class CellMap {
 public:
  struct Linearization {
    Point<3> point;
    Matrix<double, 3> jacobian;
  };

  CellMap(const MeshArrays& mesh, std::size_t cell)
      : dim(mesh.dim),
        degree_(mesh.mapping_degree),
        n_nodes_(power(degree_ + 1, dim)),
        nodes_(&mesh.geometry_nodes[cell * n_nodes_ * dim]) {}

  Linearization operator()(const Point<3>& xi) const {
    const std::array<std::vector<double>, 3> grid{{{xi[0]}, {xi[1]}, {xi[2]}}};
    GridEvaluator geometry(dim, degree_, dim, grid);
    std::vector<Matrix<double, 3>> jacobians;
    compute_jacobians(dim, geometry, nodes_, jacobians);
    return {padded(geometry.values(nodes_).data()), jacobians[0]};
  }

  /// How far `x` is outside the cell's bounding box along the axis `d`. A curved side may bulge
  /// beyond the nodes, and the rest of the margin is for rounding.
  double gap(const Point<3>& x, int d) const {
    double least = nodes_[d];
    double most = nodes_[d];
    for (int i = 1; i < n_nodes_; ++i) {
      least = std::min(least, nodes_[i * dim + d]);
      most = std::max(most, nodes_[i * dim + d]);
    }
    const double margin = (degree_ > 1 ? 0.25 : 1e-6) * (most - least);
    return std::max({0.0, least - margin - x[d], x[d] - most - margin});
  }

  double diameter() const {
    std::vector<Point<3>> corners;
    for (int i = 0; i < n_nodes_; ++i)
      if (const auto [a, b, c] = grid_place(i, degree_ + 1);
          a % degree_ + b % degree_ + c % degree_ == 0)
        corners.push_back(padded(nodes_ + i * dim));
    double longest = 0;
    for (const Point<3>& a : corners)
      for (const Point<3>& b : corners) longest = std::max(longest, norm(a - b));
    return longest;
  }

  const int dim;

 private:
  Point<3> padded(const double* x) const { return {x[0], x[1], dim == 3 ? x[2] : 0}; }

  int degree_;
  int n_nodes_;
  const double* nodes_;
};

/// The reference coordinates of a point in a cell, by Newton's method.
std::optional<Point<3>> invert_map(const CellMap& map, const Point<3>& x) {
  constexpr double tolerance = 1e-6;
  for (int d = 0; d < map.dim; ++d)
    if (map.gap(x, d) > 0) return {};
  Point<3> xi{0.5, 0.5, 0.5};
  for (int iteration = 0; iteration < 30; ++iteration) {
    const auto [reached, jacobian] = map(xi);
    const Point<3> step = inverse(jacobian) * (x - reached);
    for (int d = 0; d < map.dim; ++d) xi[d] = std::clamp(xi[d] + step[d], 0.0, 1.0);
    // A point outside keeps the step long, as the iterate cannot follow it.
    if (norm(step) < tolerance) return xi;
  }
  return {};
}

/// The step from `xi` that minimizes |miss - jacobian step| within the reference cell. It ends
/// inside a vertex, an edge, a face or the cell, and is the unconstrained minimum there.
Point<3> best_step_in_cell(int dim, const Point<3>& xi, const Matrix<double, 3>& jacobian,
                           const Point<3>& miss) {
  // Along each axis, such an entity lies at 0, at 1, or anywhere between.
  constexpr int between = 2;
  const Matrix<double, 3> metric = transpose(jacobian) * jacobian;
  const Point<3> descent = miss * jacobian;
  Point<3> best{};
  double best_gain = 0;
  for (int entity = 0; entity < power(3, dim); ++entity) {
    const auto place = grid_place(entity, 3);
    auto matrix = diagonal_matrix<3>(1.0);
    Point<3> right_side{};
    for (int d = 0; d < dim; ++d) {
      if (place[d] == between) matrix[d] = metric[d] / metric[d][d];
      right_side[d] = place[d] == between ? descent[d] / metric[d][d] : place[d] - xi[d];
    }
    Point<3> step = inverse(matrix) * right_side;
    for (int d = 0; d < dim; ++d) step[d] = std::clamp(step[d], -xi[d], 1 - xi[d]);
    if (const double gain = dot(step, 2.0 * descent - metric * step); gain > best_gain) {
      best_gain = gain;
      best = step;
    }
  }
  return best;
}

/// The reference coordinates of a cell's point that is nearest to `x`, by Gauss-Newton steps. They
/// are halved until they come nearer, since a curved side makes them overshoot.
Point<3> project_onto_cell(const CellMap& map, const Point<3>& x) {
  Point<3> xi{0.5, 0.5, 0.5};
  CellMap::Linearization here = map(xi);
  for (int iteration = 0; iteration < 50; ++iteration) {
    Point<3> step = best_step_in_cell(map.dim, xi, here.jacobian, x - here.point);
    const double distance = norm(x - here.point);
    for (;; step = 0.5 * step) {
      if (norm(step) < 1e-12) return xi;
      here = map(xi + step);
      if (norm(x - here.point) < distance) break;
    }
    xi += step;
  }
  return xi;
}

NearestPoint find_in_own_cells(const MeshArrays& mesh, const Point<3>& x) {
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    if (const auto xi = invert_map(CellMap(mesh, cell), x)) return {cell, *xi};
  return {{}, {}, HUGE_VAL};
}

/// Visits the cells by the distance of their boxes, until no further one can be nearer.
NearestPoint project_onto_own_cells(const MeshArrays& mesh, const Point<3>& x) {
  using Candidate = std::pair<double, std::size_t>;
  std::vector<Candidate> boxes(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    Point<3> gaps{};
    for (int d = 0; d < mesh.dim; ++d) gaps[d] = CellMap(mesh, cell).gap(x, d);
    boxes[cell] = {norm(gaps), cell};
  }
  NearestPoint nearest{{}, {}, HUGE_VAL};
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue({},
                                                                               std::move(boxes));
  for (; !queue.empty() && queue.top().first <= nearest.distance; queue.pop()) {
    const std::size_t cell = queue.top().second;
    const CellMap map(mesh, cell);
    const Point<3> xi = project_onto_cell(map, x);
    const double distance = norm(x - map(xi).point);
    if (Candidate(distance, cell) < Candidate(nearest.distance, nearest.cell.value_or(0)))
      nearest = {cell, xi, distance, map.diameter()};
  }
  // Newton's method can miss a point of a distorted cell.
  if (nearest.distance <= 1e-12 * nearest.cell_diameter) nearest.distance = 0;
  return nearest;
}

}  // namespace

NearestPoint find_nearest_point(const MeshArrays& mesh, const Point<3>& x, MPI_Comm comm) {
  NearestPoint nearest = find_in_own_cells(mesh, x);
  double least = mpi::min(comm, nearest.distance);
  if (least > 0) {
    nearest = project_onto_own_cells(mesh, x);
    least = mpi::min(comm, nearest.distance);
  }
  const double owner =
      mpi::min(comm, nearest.distance == least ? mpi::rank(comm) : mpi::size(comm));
  if (owner != mpi::rank(comm)) nearest = {{}, {}, least};
  if (least > 0) nearest.cell_diameter = mpi::max(comm, nearest.cell_diameter);
  return nearest;
}

}  // namespace sumac::detail
