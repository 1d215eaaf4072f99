#include <algorithm>

#include "../mesh/tensor_grid.h"
#include "sumac/base/mpi.h"
#include "sumac/physics/detail/outflow_term.h"

namespace sumac::detail {
namespace {

/// The faces of a domain in the order of `PointData::copy_from_host`.
template <class Number>
std::vector<std::pair<LocalIndex, int>> faces_in_host_order(const Domain<Number>& domain) {
  std::vector<std::pair<LocalIndex, int>> faces;
  for (const LocalIndex position : domain.face_positions) {
    const BoundaryFace& face = domain.space->mesh->boundary_faces[position];
    faces.emplace_back(face.cell, face.face);
  }
  std::sort(faces.begin(), faces.end());
  return faces;
}

}  // namespace

template <class Number>
PointData<Number> face_dual_basis(const DomainPointer<Number>& faces) {
  const MeshArrays& mesh = *faces->space->mesh;
  const int dim = mesh.dim;
  const int degree = mesh.mapping_degree;
  const ReferenceCell cell = mesh.cell();
  auto mapping = cell.is_simplex()
                     ? GridEvaluator::on_simplex(dim - 1, degree, dim,
                                                 faces->rule.in_dimension(dim - 1).points)
                     : GridEvaluator(dim - 1, degree, dim, faces->rule.line.points);
  const int n_nodes = cell.face().n_nodes(degree);
  std::vector<double> nodes(n_nodes * dim);
  std::vector<Number> numbers;
  for (const auto& [index, face] : faces_in_host_order(*faces)) {
    const double* of_cell = &mesh.geometry_nodes[std::size_t{index} * mesh.nodes_per_cell() * dim];
    for (int i = 0; i < n_nodes; ++i)
      std::copy_n(of_cell + cell.face_node(degree, face, i) * dim, dim, &nodes[i * dim]);
    const double* derivatives[2] = {};
    for (int along = 0; along < dim - 1; ++along)
      derivatives[along] = mapping.derivatives(nodes.data(), along).data();

    for (int q = 0; q < faces->n_points(); ++q) {
      // A 2D cell counts as a slab of thickness one.
      Point<3> tangents[2] = {{}, {0, 0, 1}};
      for (int along = 0; along < dim - 1; ++along)
        std::copy_n(derivatives[along] + q * dim, dim, tangents[along].entries);
      const Point<3> area = cross(tangents[0], tangents[1]);
      const Point<3> normal = area / norm(area);
      const Point<3> duals[2] = {cross(tangents[1], normal), cross(normal, tangents[0])};
      for (int along = 0; along < dim - 1; ++along)
        for (int d = 0; d < dim; ++d)
          numbers.push_back(static_cast<Number>(duals[along][d] / norm(area)));
    }
  }
  PointData<Number> basis(faces, (dim - 1) * dim);
  basis.copy_from_host(numbers);
  return basis;
}

template <class Number>
DomainPointer<Number> faces_of_data(const Domain<Number>& faces, const PointData<Number>& data) {
  const Domain<Number>& own = data.domain().field(0);
  mpi::fail_together(faces.communicator(), [&] {
    if (own.kind != faces.kind || own.space != faces.space || !(own.rule == faces.rule) ||
        faces_in_host_order(own) != faces_in_host_order(faces))
      throw UsageError(
          "The viscosity of outflow() is a PointData of other points. Make it with a Boundary of "
          "this MatrixFree that has the same groups.");
  });
  return std::make_shared<Domain<Number>>(own);
}

template PointData<double> face_dual_basis(const DomainPointer<double>&);
template PointData<float> face_dual_basis(const DomainPointer<float>&);
template DomainPointer<double> faces_of_data(const Domain<double>&, const PointData<double>&);
template DomainPointer<float> faces_of_data(const Domain<float>&, const PointData<float>&);

}  // namespace sumac::detail
