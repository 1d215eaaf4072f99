#include "face_sampler.h"

#include "../mesh/tensor_grid.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/fields/detail/face_gradients.h"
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

/// The shape functions of a cell as [face][point][node], or their derivatives along a direction.
std::vector<double> shapes_on_faces(ReferenceCell cell, int degree, const CellRule& rule,
                                    std::optional<int> direction = {}) {
  std::vector<Point<3>> points;
  const WeightedPoints face_rule = rule.in_dimension(cell.dim - 1);
  for (int face = 0; face < cell.n_faces(); ++face)
    for (const Point<3>& point : face_rule.points)
      points.push_back(face_point_in_cell(cell, face, point));
  if (cell.is_simplex())
    return direction ? simplex_derivatives(cell.dim, degree, points, *direction)
                     : simplex_values(cell.dim, degree, points);

  std::vector<double> table;
  const auto nodes = element_nodes(degree);
  for (const Point<3>& point : points) {
    const std::vector<double> xi(point.entries, point.entries + cell.dim);
    const auto values = lagrange_values(nodes, xi);
    const auto derivatives = lagrange_derivatives(nodes, xi);
    for (int node = 0; node < cell.n_nodes(degree); ++node) {
      const auto place = grid_place(node, degree + 1);
      double product = 1;
      for (int d = 0; d < cell.dim; ++d)
        product *= (d == direction ? derivatives : values)[d * (degree + 1) + place[d]];
      table.push_back(product);
    }
  }
  return table;
}

std::vector<Point<3>> slopes_on_faces(ReferenceCell cell, int degree, const CellRule& rule) {
  std::vector<Point<3>> slopes;
  for (int d = 0; d < cell.dim; ++d) {
    const auto table = shapes_on_faces(cell, degree, rule, d);
    slopes.resize(table.size());
    for (std::size_t i = 0; i < table.size(); ++i) slopes[i][d] = table[i];
  }
  return slopes;
}

/// The cell and its face for each lane of each batch. Spare lanes repeat a color's last face.
template <class Number>
std::vector<BoundaryFace> sides_of_lanes(const Domain<Number>& faces) {
  std::vector<BoundaryFace> sides;
  sides.reserve(faces.n_batches() * Simd<Number>::width);
  for (const auto& color : faces.colors)
    for (std::uint32_t i = 0; i < color.n_batches * Simd<Number>::width; ++i)
      sides.push_back(faces.side(color.first_cell + std::min(i, color.n_cells - 1)));
  return sides;
}

/// Writes the values at one point of a batch of faces, or the gradients.
template <class Number>
struct SampleOnFace : FaceSampler<Number>::Tables {
  const double* u;
  PackView<Number> result;
  int first_entry;
  bool takes_gradients;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    for (int lane = 0; lane < Simd<Number>::width; ++lane) {
      if (takes_gradients)
        write_gradients(i / this->n_points, lane, i % this->n_points);
      else
        write_values(i / this->n_points, lane, i % this->n_points);
    }
  }

  SUMAC_FUNCTION double nodal_value(std::size_t face, int node, int c) const {
    return u[std::size_t{this->nodes(this->sides(face).cell, node)} * this->n_components + c];
  }

  SUMAC_FUNCTION void write_values(std::size_t batch, int lane, std::size_t q) const {
    const std::size_t face = batch * Simd<Number>::width + lane;
    const int number = this->sides(face).face;
    const std::size_t row = number * this->n_points + q;
    for (int c = 0; c < this->n_components; ++c) {
      double value = 0;
      for (int i = 0; i < this->n_face_nodes; ++i) {
        const int node = this->face_nodes(number * this->n_face_nodes + i);
        value += nodal_value(face, node, c) * this->shapes(row * this->n_nodes + node);
      }
      result(batch, q, first_entry + c).set(lane, value);
    }
  }

  SUMAC_FUNCTION void write_gradients(std::size_t batch, int lane, std::size_t q) const {
    const std::size_t face = batch * Simd<Number>::width + lane;
    const std::size_t row = this->sides(face).face * this->n_points + q;
    Matrix<double, 3> jacobian{};
    if (this->dim == 2) jacobian[2][2] = 1;
    for (int i = 1; i < this->n_mapping_nodes; ++i)
      jacobian += outer(this->mapping_nodes(face * this->n_mapping_nodes + i),
                        this->mapping_slopes(row * this->n_mapping_nodes + i));
    const auto to_real = inverse(jacobian);

    for (int c = 0; c < this->n_components; ++c) {
      const double first = nodal_value(face, 0, c);
      Point<3> slope{};
      for (int i = 1; i < this->n_nodes; ++i)
        slope += (nodal_value(face, i, c) - first) * this->slopes(row * this->n_nodes + i);
      const Point<3> gradient = slope * to_real;
      for (int d = 0; d < this->dim; ++d)
        result(batch, q, first_entry + c * this->dim + d).set(lane, gradient[d]);
    }
  }

  void run() const {
    Kokkos::parallel_for("sample_on_faces", range(result.extent(0) * this->n_points), *this);
  }
};

template <class Number>
std::shared_ptr<const CellNodes> nodes_of_lanes(const Domain<Number>& faces,
                                                const SpaceArrays& space) {
  const auto nodes = std::make_shared<CellNodes>();
  nodes->nodes_per_cell = nodes->entries_per_cell = space.cell_nodes.nodes_per_cell;
  for (const BoundaryFace side : sides_of_lanes(faces))
    for (int i = 0; i < nodes->nodes_per_cell; ++i)
      nodes->entries.push_back(space.cell_nodes(side.cell, i));
  return nodes;
}

}  // namespace

template <class Number>
FaceSampler<Number>::FaceSampler(const Domain<Number>& faces, const SpaceArrays& space,
                                 bool needs_gradients)
    : listed_nodes_(faces.kind == EntityKind::boundary_face ? nodes_of_lanes(faces, space)
                                                            : nullptr),
      cell_nodes_(listed_nodes_ ? *listed_nodes_ : space.cell_nodes) {
  const MeshArrays& mesh = *space.mesh;
  const int n_nodes = space.element().nodes_per_cell();
  const int n_face_nodes = space.element().nodes_per_face();
  const int n_mapping_nodes = needs_gradients ? mesh.nodes_per_cell() : 0;
  std::vector<int> face_nodes;
  for (int face = 0; face < mesh.cell().n_faces(); ++face)
    for (int i = 0; i < n_face_nodes; ++i)
      face_nodes.push_back(mesh.cell().face_node(space.degree, face, i));

  std::vector<BoundaryFace> sides = sides_of_lanes(faces);
  std::vector<Point<3>> mapping_nodes;
  for (const BoundaryFace side : sides) {
    const double* x = geometry_of(mesh, side.cell);
    for (int node = 0; node < n_mapping_nodes; ++node) {
      Point<3>& relative = mapping_nodes.emplace_back();
      for (int d = 0; d < mesh.dim; ++d) relative[d] = x[node * mesh.dim + d] - x[d];
    }
  }

  for (LocalIndex lane = 0; listed_nodes_ && lane < sides.size(); ++lane) sides[lane].cell = lane;

  const auto slopes = [&](int degree) {
    return needs_gradients ? upload("face_slopes", slopes_on_faces(mesh.cell(), degree, faces.rule))
                           : DeviceArray<Point<3>>();
  };
  tables_ = {mesh.dim,
             space.n_components,
             faces.n_points(),
             n_nodes,
             n_face_nodes,
             n_mapping_nodes,
             upload("face_shapes", shapes_on_faces(mesh.cell(), space.degree, faces.rule)),
             slopes(space.degree),
             slopes(mesh.mapping_degree),
             upload("face_nodes", face_nodes),
             upload("face_sides", sides),
             upload("face_cell_geometry", mapping_nodes),
             cell_nodes_.table()};
}

template <class Number>
void FaceSampler<Number>::write_values(const double* u, const PackView<Number>& result,
                                       int first_entry) const {
  SampleOnFace<Number>{tables_, u, result, first_entry, /*takes_gradients=*/false}.run();
}

template <class Number>
void FaceSampler<Number>::write_gradients(const double* u, const PackView<Number>& result,
                                          int first_entry) const {
  SampleOnFace<Number>{tables_, u, result, first_entry, /*takes_gradients=*/true}.run();
}

template <class Number>
PointData<Number> face_gradients(const DomainPointer<Number>& faces, const Vector<Number>& u) {
  const int dim = faces->space->mesh->dim;
  PointData<Number> result(faces, faces->space->n_components * dim);
  for (int i = 0, first_entry = 0; i < faces->n_fields(); ++i) {
    const SpaceArrays& space = faces->space->field(i);
    const Vector<double> local = completed(space, u.block(i));
    const FaceSampler<Number> sampler(*faces, space, /*needs_gradients=*/true);
    sampler.write_gradients(local.storage().data(), result.values(), first_entry);
    ExecutionSpace().fence();
    first_entry += space.n_components * dim;
  }
  return result;
}

template class FaceSampler<double>;
template class FaceSampler<float>;
template PointData<double> face_gradients(const DomainPointer<double>&, const Vector<double>&);
template PointData<float> face_gradients(const DomainPointer<float>&, const Vector<float>&);

}  // namespace sumac::detail
