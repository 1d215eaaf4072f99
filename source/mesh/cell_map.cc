#include "cell_map.h"

#include <limits>

#include "reference_entities.h"
#include "sumac/base/detail/simplex.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Moves a point into the reference cell, unless it is there.
Point<3> clamped(const ReferenceCell& cell, Point<3> xi) {
  for (int d = 0; d < cell.dim; ++d) xi[d] = std::clamp(xi[d], 0.0, 1.0);
  return cell.is_simplex() ? xi / std::max(1.0, xi[0] + xi[1] + xi[2]) : xi;
}

/// The step from `xi` that minimizes |miss - jacobian step| within the reference cell. It ends
/// inside a vertex, an edge, a face or the cell, and is the unconstrained minimum there.
Point<3> best_step_in_cell(const ReferenceCell& cell, const Point<3>& xi,
                           const Matrix<double, 3>& jacobian, const Point<3>& miss) {
  const ReferenceEntities entities{cell};
  const Matrix<double, 3> metric = transpose(jacobian) * jacobian;
  const Point<3> descent = miss * jacobian;
  Point<3> best{};
  double best_gain = 0;
  for (int entity = 0; entity < entities.size(); ++entity) {
    const int dim = entities.dimension(entity);
    const Point<3> origin = reference_vertex(cell, entities.frame_vertex(entity, 0));
    Point<3> to_origin{};
    for (int d = 0; d < cell.dim; ++d) to_origin[d] = origin[d] - xi[d];
    Matrix<double, 3> axes{};
    for (int k = 0; k < dim; ++k)
      axes[k] = reference_vertex(cell, entities.frame_vertex(entity, 1 + k)) - origin;

    // The normal equations for the coordinates along those axes, each scaled by its diagonal.
    auto matrix = diagonal_matrix<3>(1.0);
    Point<3> right_side{};
    for (int k = 0; k < dim; ++k) {
      const Point<3> row = axes * (metric * axes[k]);
      matrix[k] = row / row[k];
      right_side[k] = dot(axes[k], descent - metric * to_origin) / row[k];
    }
    const Point<3> step =
        clamped(cell, xi + to_origin + (inverse(matrix) * right_side) * axes) - xi;
    if (const double gain = dot(step, 2.0 * descent - metric * step); gain > best_gain) {
      best_gain = gain;
      best = step;
    }
  }
  return best;
}

}  // namespace

MappingBasis::MappingBasis(const MeshArrays& mesh) : shapes(mesh.cell(), mesh.mapping_degree) {
  const PointBasis linear(mesh.cell(), 1);
  const auto nodes =
      mesh.cell().is_simplex()
          ? simplex_nodes(mesh.dim, mesh.mapping_degree)
          : grid_points(mesh.dim, gauss_lobatto_rule(mesh.mapping_degree + 1).points);
  for (const Point<3>& xi : nodes)
    linear.for_each_node(xi, [&](int /*vertex*/, double weight, const Point<3>& /*derivatives*/) {
      corner_weights.push_back(weight);
    });
}

CellMap::CellMap(const MeshArrays& mesh, const MappingBasis& basis, std::size_t cell)
    : basis_(basis),
      reference_(mesh.cell()),
      degree_(mesh.mapping_degree),
      n_nodes_(mesh.nodes_per_cell()),
      nodes_(&mesh.geometry_nodes[cell * n_nodes_ * mesh.dim]) {}

CellMap::Linearization CellMap::operator()(const Point<3>& xi) const {
  Linearization result{};
  const Point<3> first = origin();
  basis_.shapes.for_each_node(xi, [&](int i, double value, const Tensor<double, 3>& derivatives) {
    const Point<3> offset = node(i) - first;
    result.offset += value * offset;
    result.jacobian += outer(offset, derivatives);
  });
  if (reference_.dim == 2) result.jacobian[2][2] = 1;
  return result;
}

Point<3> CellMap::center() const { return origin() + (*this)(reference_center(reference_)).offset; }

// The map differs from the straight one by at most the Lebesgue constant times the nodes'
// deviation. Twice the degree bounds that constant for the nodes that mappings have.
Point<3> CellMap::bulge() const {
  Point<3> largest{};
  if (degree_ == 1) return largest;
  const int n_vertices = reference_.n_vertices();
  std::array<Point<3>, 8> corners{};
  for (int v = 0; v < n_vertices; ++v) corners[v] = corner(v);
  for (int i = 0; i < n_nodes_; ++i) {
    Point<3> deviation = node(i);
    for (int v = 0; v < n_vertices; ++v)
      deviation -= basis_.corner_weights[i * n_vertices + v] * corners[v];
    for (int d = 0; d < 3; ++d) largest[d] = std::max(largest[d], std::abs(deviation[d]));
  }
  return 2.0 * degree_ * largest;
}

AlignedBox CellMap::box() const {
  AlignedBox box{origin(), origin()};
  for (int i = 1; i < n_nodes_; ++i) box.enclose({node(i), node(i)});
  // A curved side may reach beyond the nodes, and the rest of the margin is for rounding. `bulge`
  // would be sharper, but costs too much for each cell of a mesh.
  const Point<3> margin = (degree_ > 1 ? 0.25 : 1e-6) * (box.upper - box.lower);
  return {box.lower - margin, box.upper + margin};
}

// The cell lies behind a plane, whose normal points from the corners' mean to x.
double CellMap::least_distance(const Point<3>& x) const {
  Point<3> normal{};
  for (int v = 0; v < reference_.n_vertices(); ++v) normal += x - corner(v);
  if (!std::isnormal(dot(normal, normal))) return 0;
  normal = normal / norm(normal);
  double least = HUGE_VAL;
  for (int v = 0; v < reference_.n_vertices(); ++v)
    least = std::min(least, dot(normal, x - corner(v)));
  // The margin keeps rounding from ruling out a cell that is as near as another.
  return (1 - 1e-6) * least - 1e-6 * norm(corner(1) - origin()) - norm(bulge());
}

double CellMap::diameter() const {
  double square = 0;
  for (int a = 1; a < reference_.n_vertices(); ++a)
    for (int b = 0; b < a; ++b) {
      const Point<3> chord = corner(a) - corner(b);
      square = std::max(square, dot(chord, chord));
    }
  return std::sqrt(square);
}

std::optional<Point<3>> CellMap::invert(const Point<3>& x) const {
  const Point<3> target = x - origin();
  const Point<3> last_digits = 4 * std::numeric_limits<double>::epsilon() * x;
  Point<3> xi = reference_center(reference_);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Linearization here = (*this)(xi);
    const Matrix<double, 3> to_reference = inverse(here.jacobian);
    const Point<3> step = to_reference * (target - here.offset);
    const Point<3> next = clamped(reference_, xi + step);
    const double slack = 1e-12 + norm(entrywise_product(last_digits, transpose(to_reference)));
    // The error that is left is the square of the last step.
    if (norm(step) < 1e-7 + slack)
      return norm(xi + step - next) <= slack ? std::optional(next) : std::nullopt;
    // The iterate cannot follow a point outside, and stalls on the boundary.
    if (norm(next - xi) < 0.01 * norm(step) && iteration > 0) break;
    xi = next;
  }
  return {};
}

// Gauss-Newton steps are halved until they lower the distance, since a curved side makes them
// overshoot.
Point<3> CellMap::project(const Point<3>& x) const {
  const Point<3> target = x - origin();
  Point<3> xi = reference_center(reference_);
  Linearization here = (*this)(xi);
  for (int iteration = 0; iteration < 50; ++iteration) {
    Point<3> step = best_step_in_cell(reference_, xi, here.jacobian, target - here.offset);
    const double distance = norm(target - here.offset);
    for (;; step = 0.5 * step) {
      if (norm(step) < 1e-12) return xi;
      here = (*this)(xi + step);
      if (norm(target - here.offset) < distance) break;
    }
    xi += step;
  }
  return xi;
}

}  // namespace sumac::detail
