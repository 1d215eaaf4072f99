#include "host_quadrature.h"

#include <utility>

#include "sumac/base/detail/cell_rule.h"
#include "sumac/base/detail/simplex.h"

namespace sumac::detail {
namespace {

/// Takes points from the reference coordinates of a face to those of its simplex.
std::vector<Point<3>> on_simplex_face(ReferenceCell cell, int face, std::vector<Point<3>> points) {
  const auto vertices = simplex_nodes(cell.dim, 1);
  const auto vertex = [&](int i) { return vertices[cell.face_node(1, face, i)]; };
  for (Point<3>& xi : points) {
    const Point<3> in_face = std::exchange(xi, vertex(0));
    for (int d = 0; d + 1 < cell.dim; ++d) xi += in_face[d] * (vertex(1 + d) - vertex(0));
  }
  return points;
}

/// A normal to a face of the reference cell. Its length is the face's measure over that of the
/// reference face, on which the rule is given.
Point<3> normal_of_face(ReferenceCell cell, int face) {
  if (cell.is_simplex() && face == 0) return {1, 1, cell.dim - 2.0};
  Point<3> normal{};
  normal[cell.is_simplex() ? face - 1 : face / 2] = 1;
  return normal;
}

}  // namespace

HostQuadrature::HostQuadrature(const MeshArrays& mesh, int degree) : mesh_(mesh) {
  const ReferenceCell cell = mesh.cell();
  const auto rule = CellRule::for_degree(mesh.family, degree);
  const WeightedPoints in_cell = rule.in_dimension(mesh.dim);
  const WeightedPoints in_face = rule.in_dimension(mesh.dim - 1);
  cell_weights_ = in_cell.weights;
  face_weights_ = in_face.weights;
  for (int face = 0; face <= cell.n_faces(); ++face) {
    const bool is_face = face < cell.n_faces();
    if (cell.is_simplex()) {
      geometry_.push_back(GridEvaluator::on_simplex(
          mesh.dim, mesh.mapping_degree, mesh.dim,
          is_face ? on_simplex_face(cell, face, in_face.points) : in_cell.points));
      continue;
    }
    std::array<std::vector<double>, 3> lines{rule.line.points, rule.line.points, rule.line.points};
    if (is_face) lines[face / 2] = {face % 2 == 0 ? 0.0 : 1.0};
    geometry_.emplace_back(mesh.dim, mesh.mapping_degree, mesh.dim, lines);
  }
}

void HostQuadrature::on_cell(std::size_t cell, const Visit& visit) {
  const double* nodes = geometry_of(mesh_, cell);
  const auto& points = geometry_.back().values(nodes);
  compute_jacobians(mesh_.dim, geometry_.back(), nodes, jacobians_);
  for (std::size_t q = 0; q < cell_weights_.size(); ++q)
    visit(&points[q * mesh_.dim], cell_weights_[q] * determinant(jacobians_[q]));
}

void HostQuadrature::on_face(std::size_t position, const Visit& visit) {
  const auto [cell, face] = mesh_.boundary_faces[position];
  const double* nodes = geometry_of(mesh_, cell);
  const auto& points = geometry_[face].values(nodes);
  compute_jacobians(mesh_.dim, geometry_[face], nodes, jacobians_);
  const Point<3> normal = normal_of_face(mesh_.cell(), face);
  for (std::size_t q = 0; q < face_weights_.size(); ++q)
    visit(&points[q * mesh_.dim], face_weights_[q] * norm(cofactor(jacobians_[q]) * normal));
}

}  // namespace sumac::detail
