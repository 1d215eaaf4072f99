#include "face_nodes.h"

#include "sumac/base/detail/simplex.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac::detail {
namespace {

int node_behind(ReferenceCell cell, int degree, int face, int i) {
  if (!cell.is_simplex()) {
    const int n = cell.face().n_nodes(degree);
    const NodeSteps steps = FaceFrame{static_cast<std::uint8_t>(face)}.steps(cell.dim, degree + 1);
    return cell.face_node(degree, face, i % n) + i / n * steps.inward;
  }
  // The face's own order has the opposite vertex last.
  LatticePoint point = lattice_point(cell.dim, degree, i);
  for (int vertex = cell.dim; vertex > face; --vertex) std::swap(point[vertex], point[vertex - 1]);
  return simplex_node(cell.dim, point);
}

}  // namespace

std::vector<std::vector<int>> nodes_behind_faces(ReferenceCell cell, int degree) {
  std::vector<std::vector<int>> nodes(cell.n_faces());
  for (int face = 0; face < cell.n_faces(); ++face)
    for (int i = 0; i < cell.n_nodes(degree); ++i)
      nodes[face].push_back(node_behind(cell, degree, face, i));
  return nodes;
}

std::vector<double> inward_slopes(ReferenceCell cell, int degree) {
  if (!cell.is_simplex()) return lagrange_derivatives(gauss_lobatto_rule(degree + 1).points, {0});
  auto on_face = simplex_nodes(cell.dim, degree);
  on_face.resize(cell.face().n_nodes(degree));
  return simplex_derivatives(cell.dim, degree, on_face, cell.dim - 1);
}

}  // namespace sumac::detail
