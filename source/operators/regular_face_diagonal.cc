// What regular faces add to the diagonal. See penalty_diagonal.cc for the formula.

#include "sumac/operators/detail/regular_faces.h"

namespace sumac::detail {
namespace {

/// Adds the diagonal of the faces of Cartesian cells. A work item takes one line of nodes along x,
/// in one batch.
template <class Number>
struct CartesianFaceDiagonal {
  using Value = Simd<Number>;
  static constexpr int width = Value::width;

  CellBatches<Number> color;
  FacesOfCells<Number> faces;
  int dim;
  int P;
  int n_components;
  Number k;
  Number penalty;
  /// The weights of the node at an end in the outward derivatives there and at the other end.
  Number near;
  Number far;
  /// The diagonal of the 1D mass matrix.
  DeviceArray<Number> masses;
  Number* diagonal;

  SUMAC_FUNCTION LocalIndex first_node(std::size_t batch, int face, int lane) const {
    return faces.first_nodes[(batch * (2 * dim + 1) + face) * width + lane];
  }

  /// The diagonal entry of the 1D operator at the node on a face, without the stiffness matrix.
  SUMAC_FUNCTION Value at_end(std::size_t batch, int face, int component) const {
    const Value* weights = faces.weights + (batch * 2 * dim + face) * (1 + n_components);
    const Value meets_itself = Value::generate([&](int lane) {
      return weights[0][lane] > 0 &&
             first_node(batch, face, lane) == first_node(batch, 2 * dim, lane);
    });
    const Value own_weight = weights[1 + component];
    const Value inverse_length = color.inv_jacobian(batch, 0, face / 2 * (dim + 1));
    return k * color.JxW(batch, 0, 0) * inverse_length * inverse_length *
           (penalty * (own_weight + weights[0]) - 2 * near * own_weight + far * meets_itself);
  }

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    const int n_lines = power(P, dim - 1);
    const std::size_t batch = item / n_lines;
    const int line = item % n_lines;
    const int y = line % P;
    const int z = line / P;
    const Number mass_z = dim == 3 ? masses(z) : Number{1};
    for (int c = 0; c < n_components; ++c) {
      const auto along = [&](int d, int i) {
        return i == 0 || i == P - 1 ? at_end(batch, 2 * d + (i == 0 ? 0 : 1), c) : Value(0);
      };
      const Value across = along(1, y) * mass_z + (dim == 3 ? along(2, z) * masses(y) : Value(0));
      for (int x = 0; x < P; ++x) {
        const Value sum = across * masses(x) + along(0, x) * (masses(y) * mass_z);
        for (int lane = 0; lane < width && batch * width + lane < color.n_cells; ++lane) {
          const std::size_t node = first_node(batch, 2 * dim, lane) + line * P + x;
          diagonal[node * n_components + c] += sum[lane];
        }
      }
    }
  }
};

/// Adds the diagonal of one face of cells that are not Cartesian. A work item takes one node on it,
/// in one batch.
template <class Number>
struct WeightedFaceDiagonal {
  using Value = Simd<Number>;
  using Layout = FaceWeightLayout;
  static constexpr int width = Value::width;

  FacesOfCells<Number> faces;
  std::size_t n_cells;
  Layout layout;
  int P;
  int n_components;
  Number k;
  Number penalty;
  /// The weight of the node on the face in the outward derivative.
  Number near;
  /// As [point][node], the squares of the 1D shape functions, and the derivatives of those.
  DeviceArray<Number> squares;
  DeviceArray<Number> slopes;
  Number* diagonal;
  int face = 0;

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    const int dim = layout.dim;
    const int n_face_nodes = power(P, dim - 1);
    const std::size_t batch = item / n_face_nodes;
    const int a = item % n_face_nodes % P;
    const int b = item % n_face_nodes / P;
    Value sum = 0;
    for (int j = 0; j < layout.lines_per_face(); ++j)
      for (int i = 0; i < layout.Q; ++i) {
        const auto weight = [&](int which) {
          return load_pack(faces.weights + layout(batch, face, i, j, which));
        };
        const Value across =
            (penalty - 2 * near) * weight(Layout::own) + penalty * weight(Layout::neighbor);
        const Value on_line =
            across * squares(i * P + a) - weight(Layout::own_i) * slopes(i * P + a);
        sum += dim == 2 ? on_line
                        : on_line * squares(j * P + b) -
                              weight(Layout::own_j) * (squares(i * P + a) * slopes(j * P + b));
      }

    const NodeSteps steps = FaceFrame{static_cast<std::uint8_t>(face)}.steps(dim, P);
    const int node = steps.first + a * steps.along[0] + b * steps.along[1];
    for (int lane = 0; lane < width && batch * width + lane < n_cells; ++lane) {
      const std::size_t first = faces.first_nodes[(batch * (2 * dim + 1) + 2 * dim) * width + lane];
      for (int c = 0; c < n_components; ++c)
        diagonal[(first + node) * n_components + c] += k * sum[lane];
    }
  }
};

}  // namespace

template <class Number>
void add_regular_diagonal(const Domain<Number>& cells, const Color<Number>& color,
                          const FacesOfCells<Number>& faces, Number k, Number penalty,
                          Vector<Number>& diagonal) {
  const SpaceArrays& space = *cells.space;
  const Rule& rule = cells.rule.line;
  const int dim = space.mesh->dim;
  const int P = space.degree + 1;
  const auto nodes = gauss_lobatto_rule(P).points;
  const auto values = lagrange_values(nodes, rule.points);
  const auto derivatives = lagrange_derivatives(nodes, rule.points);
  std::vector<Number> squares(values.size());
  std::vector<Number> slopes(values.size());
  std::vector<Number> masses(P);
  for (std::size_t i = 0; i < values.size(); ++i) {
    squares[i] = values[i] * values[i];
    slopes[i] = 2 * values[i] * derivatives[i];
    masses[i % P] += rule.weights[i / P] * values[i] * values[i];
  }
  const auto outward = line_ends(nodes);
  const auto near = static_cast<Number>(outward[0]);
  const auto items = range(std::size_t{color.n_batches} * power(P, dim - 1));

  if (color.cell_class == CellClass::cartesian) {
    const CartesianFaceDiagonal<Number> kernel{color,
                                               faces,
                                               dim,
                                               P,
                                               space.n_components,
                                               k,
                                               penalty,
                                               near,
                                               static_cast<Number>(outward[P - 1]),
                                               upload("line_masses", masses),
                                               diagonal.storage().data()};
    Kokkos::parallel_for("penalty_diagonal", items, kernel);
    return ExecutionSpace().fence();  // The tables must outlive the kernel.
  }
  WeightedFaceDiagonal<Number> kernel{faces,
                                      color.n_cells,
                                      {dim, static_cast<int>(rule.points.size())},
                                      P,
                                      space.n_components,
                                      k,
                                      penalty,
                                      near,
                                      upload("shape_squares", squares),
                                      upload("shape_slopes", slopes),
                                      diagonal.storage().data()};
  // Faces share the nodes on their edges, so they take turns.
  for (; kernel.face < 2 * dim; ++kernel.face)
    Kokkos::parallel_for("penalty_diagonal", items, kernel);
  ExecutionSpace().fence();
}

template void add_regular_diagonal(const Domain<double>&, const Color<double>&,
                                   const FacesOfCells<double>&, double, double, Vector<double>&);
template void add_regular_diagonal(const Domain<float>&, const Color<float>&,
                                   const FacesOfCells<float>&, float, float, Vector<float>&);

}  // namespace sumac::detail
