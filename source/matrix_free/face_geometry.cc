#include "face_geometry.h"

#include <algorithm>

#include "sumac/base/detail/simplex.h"

#include "face_metric.h"
#include "face_nodes.h"

namespace sumac::detail {
namespace {

/// The shape functions of a reference face at `points`, as [point][node]: their values, or their
/// derivatives along `direction` unless that is negative.
std::vector<double> face_shapes(ReferenceCell face, int degree, const std::vector<Point<3>>& points,
                                int direction) {
  if (face.is_simplex())
    return direction < 0 ? simplex_values(face.dim, degree, points)
                         : simplex_derivatives(face.dim, degree, points, direction);
  const auto nodes = gauss_lobatto_rule(degree + 1).points;
  const auto factors = [&](const Point<3>& xi, int d) {
    if (d >= face.dim) return std::vector{1.0};
    return (d == direction ? lagrange_derivatives : lagrange_values)(nodes, {xi[d]});
  };
  std::vector<double> shapes;
  for (const Point<3>& xi : points) {
    const auto along_first = factors(xi, 0);
    for (const double second : factors(xi, 1))
      for (const double first : along_first) shapes.push_back(first * second);
  }
  return shapes;
}

/// Whether the cross product of a face's tangents points out of the cell.
bool tangents_face_outward(ReferenceCell cell, int face) {
  return cell.is_simplex() ? face % 2 == 0 : (face % 2 == 1) != (face / 2 == 1);
}

/// The derivative of a cell's map into the cell, at each node of a face. `nodes` are the cell's, in
/// the order of face_nodes.h.
void differentiate_inward(ReferenceCell cell, const std::vector<double>& weights,
                          const std::vector<Point<3>>& nodes, std::vector<Point<3>>& slopes) {
  const std::size_t n = slopes.size();
  for (std::size_t i = 0; i < n; ++i) {
    slopes[i] = {};
    if (cell.is_simplex())
      for (std::size_t j = 0; j < nodes.size(); ++j)
        slopes[i] += weights[i * nodes.size() + j] * nodes[j];
    else
      for (std::size_t k = 0; k < weights.size(); ++k) slopes[i] += weights[k] * nodes[k * n + i];
  }
}

/// `tangents` run along the face and into the cell, which in 2D is a slab.
void append_metric(int dim, const Matrix<double, 3>& tangents, FaceGeometry& result) {
  const FaceMetric<3> metric(tangents);
  const Point<3> normal = metric.outward_normal();
  const Point<3> slopes = metric.normal_slopes(normal);
  for (int t = 0; t < dim - 1; ++t) {
    result.normal_slopes.push_back(slopes[t]);
    const Point<3> dual = metric.dual_tangent(normal, t);
    result.dual_tangents.insert(result.dual_tangents.end(), dual.entries, dual.entries + dim);
  }
  result.normal_slopes.push_back(slopes[2]);
}

}  // namespace

FaceGeometry face_geometry(const MeshArrays& mesh, const std::vector<BoundaryFace>& faces,
                           const CellRule& rule, FaceDetail detail) {
  using Vector = Point<3>;
  const int dim = mesh.dim;
  const int degree = mesh.mapping_degree;
  const ReferenceCell reference = mesh.cell();
  const WeightedPoints points = rule.in_dimension(dim - 1);
  std::vector<double> shapes[3];
  for (int d = 0; d < dim; ++d)
    shapes[d] = face_shapes(reference.face(), degree, points.points, d - 1);

  // A face's nodes and, for gradients, those behind it, relative to the first.
  const std::size_t n_face_nodes = reference.face().n_nodes(degree);
  std::vector<Vector> nodes(detail == FaceDetail::gradients ? mesh.nodes_per_cell() : n_face_nodes);
  std::vector<Vector> slopes(n_face_nodes);
  const auto behind = nodes_behind_faces(reference, degree);
  const auto weights = inward_slopes(reference, degree);
  FaceGeometry result;
  for (const auto& [cell, face] : faces) {
    const double* coordinates =
        &mesh.geometry_nodes[std::size_t{cell} * mesh.nodes_per_cell() * dim];
    for (std::size_t i = 0; i < nodes.size(); ++i)
      std::copy_n(coordinates + behind[face][i] * dim, dim, nodes[i].entries);
    const Vector origin = nodes[0];
    for (Vector& node : nodes) node -= origin;
    if (detail == FaceDetail::gradients) differentiate_inward(reference, weights, nodes, slopes);

    for (std::size_t q = 0; q < points.weights.size(); ++q) {
      const auto interpolate = [&](const std::vector<double>& table,
                                   const std::vector<Vector>& nodal) {
        Vector sum{};
        for (std::size_t i = 0; i < n_face_nodes; ++i)
          sum += table[q * n_face_nodes + i] * nodal[i];
        return sum;
      };
      const Vector point = origin + interpolate(shapes[0], nodes);
      result.points.insert(result.points.end(), point.entries, point.entries + dim);

      // A 2D cell counts as a slab of thickness one.
      const Vector first = interpolate(shapes[1], nodes);
      const Vector second = dim == 3 ? interpolate(shapes[2], nodes) : Vector{0, 0, 1};
      const Vector area =
          (tangents_face_outward(reference, face) ? 1.0 : -1.0) * cross(first, second);
      for (int d = 0; d < dim; ++d) result.normals.push_back(area[d] / norm(area));
      result.JxW.push_back(norm(area) * points.weights[q]);
      if (detail == FaceDetail::gradients)
        append_metric(dim, {first, second, interpolate(shapes[0], slopes)}, result);
    }
  }
  return result;
}

}  // namespace sumac::detail
