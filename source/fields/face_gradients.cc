#include "sumac/fields/detail/face_gradients.h"

#include "../mesh/tensor_grid.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/fields/detail/field.h"

namespace sumac::detail {
namespace {

/// The cell's reference coordinates of a point that is given in those of one of its faces.
Point<3> face_point_in_cell(ReferenceCell cell, int face, const Point<3>& on_face) {
  const auto corner = [&](int of_face) {
    const int vertex = cell.face_node(1, face, of_face);
    Point<3> xi{};
    for (int d = 0; d < cell.dim; ++d)
      xi[d] = cell.is_simplex() ? vertex == 1 + d : vertex >> d & 1;
    return xi;
  };
  Point<3> xi = corner(0);
  for (int d = 0; d < cell.dim - 1; ++d)
    xi += on_face[d] * (corner(cell.face().axis_vertex(d)) - corner(0));
  return xi;
}

/// The reference gradients of a cell's shape functions, as [face][point][node].
std::vector<Point<3>> slopes_on_faces(ReferenceCell cell, int degree, const CellRule& rule) {
  std::vector<Point<3>> points;
  const WeightedPoints face_rule = rule.in_dimension(cell.dim - 1);
  for (int face = 0; face < cell.n_faces(); ++face)
    for (const Point<3>& point : face_rule.points)
      points.push_back(face_point_in_cell(cell, face, point));

  const int n_nodes = cell.n_nodes(degree);
  std::vector<Point<3>> slopes(points.size() * n_nodes);
  if (cell.is_simplex()) {
    for (int d = 0; d < cell.dim; ++d) {
      const auto table = simplex_derivatives(cell.dim, degree, points, d);
      for (std::size_t i = 0; i < table.size(); ++i) slopes[i][d] = table[i];
    }
    return slopes;
  }
  const auto nodes = element_nodes(degree);
  for (std::size_t q = 0; q < points.size(); ++q) {
    const std::vector<double> xi(points[q].entries, points[q].entries + cell.dim);
    const auto values = lagrange_values(nodes, xi);
    const auto derivatives = lagrange_derivatives(nodes, xi);
    for (int node = 0; node < n_nodes; ++node) {
      const auto place = grid_place(node, degree + 1);
      for (int d = 0; d < cell.dim; ++d) {
        double product = 1;
        for (int e = 0; e < cell.dim; ++e)
          product *= (e == d ? derivatives : values)[e * (degree + 1) + place[e]];
        slopes[q * n_nodes + node][d] = product;
      }
    }
  }
  return slopes;
}

template <class Number>
struct GradientOnFace {
  int dim;
  int n_components;
  int n_points;
  int n_nodes;
  int n_mapping_nodes;
  /// See `slopes_on_faces`.
  DeviceArray<Point<3>> slopes;
  DeviceArray<Point<3>> mapping_slopes;
  /// For each lane of each batch: the number of the face in its cell, the cell's nodes, and its
  /// mapping's nodes relative to the first.
  DeviceArray<int> face_numbers;
  DeviceArray<LocalIndex> nodes;
  DeviceArray<Point<3>> mapping_nodes;
  const double* u;
  PackView<Number> gradients;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    for (int lane = 0; lane < Simd<Number>::width; ++lane) write(i / n_points, lane, i % n_points);
  }

  SUMAC_FUNCTION void write(std::size_t batch, int lane, std::size_t q) const {
    const std::size_t face = batch * Simd<Number>::width + lane;
    const std::size_t row = face_numbers(face) * n_points + q;
    Matrix<double, 3> jacobian{};
    if (dim == 2) jacobian[2][2] = 1;
    for (int i = 1; i < n_mapping_nodes; ++i)
      jacobian += outer(mapping_nodes(face * n_mapping_nodes + i),
                        mapping_slopes(row * n_mapping_nodes + i));
    const auto to_real = inverse(jacobian);

    for (int c = 0; c < n_components; ++c) {
      const double first = u[std::size_t{nodes(face * n_nodes)} * n_components + c];
      Point<3> slope{};
      for (int i = 1; i < n_nodes; ++i)
        slope += (u[std::size_t{nodes(face * n_nodes + i)} * n_components + c] - first) *
                 slopes(row * n_nodes + i);
      const Point<3> gradient = slope * to_real;
      for (int d = 0; d < dim; ++d) gradients(batch, q, c * dim + d).set(lane, gradient[d]);
    }
  }
};

/// For the faces of one field. `values` is complete.
template <class Number>
void write_face_gradients(const Domain<Number>& faces, const Vector<double>& values,
                          const PackView<Number>& gradients) {
  const SpaceArrays& space = *faces.space;
  const MeshArrays& mesh = *space.mesh;
  const int n_nodes = space.element().nodes_per_cell();
  const int n_mapping_nodes = mesh.nodes_per_cell();
  std::vector<int> face_numbers;
  std::vector<LocalIndex> nodes;
  std::vector<Point<3>> mapping_nodes;
  for (const auto& color : faces.colors)
    for (std::uint32_t i = 0; i < color.n_batches * Simd<Number>::width; ++i) {
      const auto [cell, face] =
          mesh.boundary_faces[faces.face_positions[color.first_cell +
                                                   std::min(i, color.n_cells - 1)]];
      face_numbers.push_back(face);
      for (int node = 0; node < n_nodes; ++node) nodes.push_back(space.cell_nodes(cell, node));
      const double* x = &mesh.geometry_nodes[std::size_t{cell} * n_mapping_nodes * mesh.dim];
      for (int node = 0; node < n_mapping_nodes; ++node) {
        Point<3>& relative = mapping_nodes.emplace_back();
        for (int d = 0; d < mesh.dim; ++d) relative[d] = x[node * mesh.dim + d] - x[d];
      }
    }

  Kokkos::parallel_for(
      "face_gradients", range(faces.n_batches() * faces.n_points()),
      GradientOnFace<Number>{
          mesh.dim, space.n_components, faces.n_points(), n_nodes, n_mapping_nodes,
          upload("face_slopes", slopes_on_faces(mesh.cell(), space.degree, faces.rule)),
          upload("face_slopes", slopes_on_faces(mesh.cell(), mesh.mapping_degree, faces.rule)),
          upload("face_numbers", face_numbers), upload("face_cell_nodes", nodes),
          upload("face_cell_geometry", mapping_nodes), values.storage().data(), gradients});
  ExecutionSpace().fence();
}

}  // namespace

template <class Number>
PointData<Number> face_gradients(const DomainPointer<Number>& faces, const Vector<Number>& u) {
  const int dim = faces->space->mesh->dim;
  PointData<Number> gradients(faces, faces->space->n_components * dim);
  for (int i = 0, first = 0; i < faces->n_fields(); ++i) {
    const SpaceArrays& space = faces->space->field(i);
    const Vector<double> values = completed(space, u.block(i));
    const std::pair entries(first, first + space.n_components * dim);
    if (!faces->colors.empty())
      write_face_gradients<Number>(
          faces->field(i), values,
          Kokkos::subview(gradients.values(), Kokkos::ALL, Kokkos::ALL, entries));
    first = entries.second;
  }
  return gradients;
}

template PointData<double> face_gradients(const DomainPointer<double>&, const Vector<double>&);
template PointData<float> face_gradients(const DomainPointer<float>&, const Vector<float>&);

}  // namespace sumac::detail
