#include <cmath>
#include <unordered_map>

#include "../mesh/cell_locator.h"
#include "../mesh/mesh_state.h"
#include "../mesh/split_hint.h"
#include "../mesh/tensor_grid.h"
#include "../space/cell_values.h"
#include "sumac/base/log.h"
#include "sumac/fields/detail/adaptivity.h"

namespace sumac::detail {
namespace {

/// The gradient of a function at the Gauss points of one face of each cell, and its value if that
/// may jump.
class FaceGradients {
 public:
  FaceGradients(const SpaceArrays& space, const std::vector<double>& local_values, const Rule& rule,
                int face)
      : space_(&space),
        normal_(face / 2),
        read_(space, local_values),
        geometry_(space.mesh->dim, space.mesh->mapping_degree, space.mesh->dim,
                  on_face(rule, face)),
        field_(space.mesh->dim, space.degree, space.n_components, on_face(rule, face)) {}

  /// Appends the gradients as [point][component]. On a discontinuous space the values follow in the
  /// same way, each as the first entry of a vector.
  void append(std::size_t cell, std::vector<Point<3>>& gradients) {
    compute_jacobians(space_->mesh->dim, geometry_, geometry_of(*space_->mesh, cell), jacobians_);
    const double* nodal = read_(cell).data();
    append_gradients(space_->mesh->dim, field_, nodal, jacobians_, gradients);
    if (!space_->is_discontinuous()) return;
    for (const double value : field_.values(nodal)) gradients.push_back({value, 0, 0});
  }

  /// On the last cell appended: a normal whose length is the ratio of real to reference area.
  Point<3> area_vector(std::size_t q) const { return transpose(cofactor(jacobians_[q]))[normal_]; }

 private:
  static std::array<std::vector<double>, 3> on_face(const Rule& rule, int face) {
    std::array<std::vector<double>, 3> points{rule.points, rule.points, rule.points};
    points[face / 2].assign(1, face % 2);
    return points;
  }

  const SpaceArrays* space_;
  int normal_;
  CellReader read_;
  GridEvaluator geometry_;
  GridEvaluator field_;
  std::vector<Matrix<double, 3>> jacobians_;
};

/// Matrices that interpolate from the points of a neighbor's face to those of ours. There are few
/// ways for two cells to meet, so each matrix is kept.
class FaceInterpolation {
 public:
  FaceInterpolation(int dim, const Rule& rule) : dim_(dim), points_1d_(rule.points) {}

  const std::vector<double>& operator()(const InnerFace& face) {
    // The corners are multiples of one half, so each coordinate takes two bits.
    std::uint32_t key = face.neighbor_face;
    for (const Point<3>& corner : face.corners)
      for (const double x : corner.entries) key = 4 * key + (x > 0.25) + (x > 0.75);
    auto& matrix = matrices_[key];
    if (!matrix.empty()) return matrix;

    const auto& corners = face.corners;
    for (const Point<3>& t : grid_points(dim_ - 1, points_1d_)) {
      const Point<3> xi =
          corners[0] + t[0] * (corners[1] - corners[0]) + t[1] * (corners[2] - corners[0]);
      std::vector<std::vector<double>> bases;
      for (int d = 0; d < dim_; ++d)
        if (d != face.neighbor_face / 2) bases.push_back(lagrange_values(points_1d_, {xi[d]}));
      bases.resize(2, {1});
      for (const double slow : bases[1])
        for (const double fast : bases[0]) matrix.push_back(slow * fast);
    }
    return matrix;
  }

 private:
  int dim_;
  std::vector<double> points_1d_;
  std::unordered_map<std::uint32_t, std::vector<double>> matrices_;
};

/// Collective. The size of the components that vary by more than a solver's noise, or else zero.
double varying_size(const SpaceArrays& space, const std::vector<double>& local_values) {
  constexpr double noise = 1e-9;
  const IndexMap& map = *space.index_map;
  require_values(map, local_values.size(), map.n_local());
  double size = 0;
  for (int c = 0; c < space.n_components; ++c) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (std::size_t dof = c; dof < map.n_owned(); dof += space.n_components) {
      least = std::min(least, local_values[dof]);
      most = std::isnan(local_values[dof]) ? HUGE_VAL : std::max(most, local_values[dof]);
    }
    least = mpi::min(map.communicator(), least);
    most = mpi::max(map.communicator(), most);
    const double largest = std::max(std::abs(least), std::abs(most));
    if (std::isinf(largest) || most - least > noise * largest) size = std::max(size, largest);
  }
  return size;
}

// Of two cells that meet, the finer one does the integral and passes the result to the other. Of
// two equal ones on one rank, the first does.
std::vector<double> estimate(const Forest& forest, const SpaceArrays& space,
                             const std::vector<double>& local_values) {
  const double size = varying_size(space, local_values);
  if (size == 0) return std::vector<double>(forest.keys.size());
  // Jumps are squared in this unit, so that they neither overflow nor underflow.
  const double unit = std::isinf(size) ? 1 : std::ldexp(1.0, std::ilogb(size));
  const int dim = forest.dimension;
  const std::size_t n = space.n_components;
  const Rule rule = gauss_rule(space.degree + 1);
  const auto weights = grid_weights(dim - 1, rule.weights);
  FaceInterpolation interpolation(dim, rule);
  std::vector<FaceGradients> on_face;
  on_face.reserve(2 * dim);
  for (int face = 0; face < 2 * dim; ++face) on_face.emplace_back(space, local_values, rule, face);

  const CellLocator locator(forest);
  const int self = mpi::rank(forest.comm);
  const auto faces = forest.inner_faces();
  std::vector<InnerFace> between_ranks;
  for (const InnerFace& face : faces)
    if (locator(face.neighbor) != self) between_ranks.push_back(face);
  const auto remote = ask<Point<3>>(
      forest.comm, between_ranks, [&](const InnerFace& face) { return locator(face.neighbor); },
      [&](const InnerFace& face, auto& answer) {
        on_face[face.neighbor_face].append(locator.local_cell(face.neighbor), answer);
      });

  struct CellContribution {
    CellKey cell;
    double square;
  };
  Mail<CellContribution> contributions;
  std::vector<double> indicators(forest.keys.size());
  std::vector<Point<3>> ours;
  std::vector<Point<3>> theirs;
  std::size_t n_remote = 0;
  for (const InnerFace& face : faces) {
    const CellKey& key = forest.keys[face.cell];
    const bool hangs = face.neighbor.level < key.level;
    const int owner = locator(face.neighbor);
    const bool is_second =
        face.neighbor < key || (face.neighbor == key && face.neighbor_face < face.face);
    if (owner == self && !hangs && is_second) continue;
    const std::size_t neighbor = owner == self ? locator.local_cell(face.neighbor) : 0;
    theirs.clear();
    if (owner == self) on_face[face.neighbor_face].append(neighbor, theirs);
    const Point<3>* behind = owner == self ? theirs.data() : remote[n_remote++];

    const auto& matrix = interpolation(face);
    ours.clear();
    on_face[face.face].append(face.cell, ours);
    const auto jump_at = [&](std::size_t first, std::size_t q) {
      Point<3> jump = ours[first + q * n];
      for (std::size_t j = 0; j < weights.size(); ++j)
        jump -= matrix[q * weights.size() + j] * behind[first + j * n];
      return jump;
    };
    double area = 0;
    double of_slopes = 0;
    double of_values = 0;
    for (std::size_t q = 0; q < weights.size(); ++q) {
      const Point<3> normal = on_face[face.face].area_vector(q);
      area += weights[q] * norm(normal);
      for (std::size_t c = 0; c < n; ++c) {
        of_slopes += weights[q] * std::pow(dot(jump_at(c, q), normal) / unit, 2) / norm(normal);
        if (space.is_discontinuous())
          of_values +=
              weights[q] * std::pow(jump_at(weights.size() * n + c, q)[0] / unit, 2) * norm(normal);
      }
    }
    const auto square_for = [&](double h) {
      const int p = space.degree;
      return h / (2 * p) * of_slopes + p * (p + 1) / (2 * h) * of_values;
    };
    const double length = dim == 2 ? area : std::sqrt(area);
    indicators[face.cell] += square_for(length);
    // The coarser cell's face is twice as long.
    if (owner == self)
      indicators[neighbor] += square_for(hangs ? 2 * length : length);
    else if (hangs)
      contributions[owner].push_back({face.neighbor, square_for(2 * length)});
  }
  for (const auto& [rank, received] : deliver(forest.comm, std::move(contributions)))
    for (const auto& [cell, square] : received) indicators[locator.local_cell(cell)] += square;
  for (double& indicator : indicators) indicator = unit * std::sqrt(indicator);
  return indicators;
}

}  // namespace

template <int dim>
std::vector<double> kelly_indicator(const FunctionSpace<dim>& space,
                                    const std::vector<double>& local_values) {
  if (space.mesh().has_simplices())
    throw InputError(
        "Kelly's indicator guides local refinement, which needs quadrilaterals or hexahedra. "
        "Refine all cells, or split the triangles or tetrahedra: " +
        std::string(split_hint) + ".");
  const LogEvent event("error indicator");
  return estimate(space.mesh().state().forest(), *space.arrays(), local_values);
}

template std::vector<double> kelly_indicator(const FunctionSpace<2>&, const std::vector<double>&);
template std::vector<double> kelly_indicator(const FunctionSpace<3>&, const std::vector<double>&);

}  // namespace sumac::detail
