// A shape function phi adds <penalty [phi] - 2 k {dphi/dn}, [phi]> to its diagonal entry, which is
// zero unless its node lies on the face. A cell that is its own periodic neighbor has phi on both
// sides.

#include "sumac/operators/detail/penalty_faces.h"

namespace sumac::detail {
namespace {

template <class Number>
struct PenaltyDiagonal {
  using Value = Simd<Number>;
  static constexpr int width = Value::width;
  static constexpr int max_points_1d = 18;

  /// One shape function on one side, by its factors along the coordinates of the face.
  struct Shape {
    Value values[2][max_points_1d];
    Value derivatives[2][max_points_1d];
    /// The value and the slope, at the face, of the factor that leads into the cell.
    Value on_face;
    Value slope;
  };

  /// The indices of a node along the face and into the cell.
  struct Place {
    int along[2];
    int depth;
  };

  Color<Number> color;
  PenaltyWeights<Number> weights;
  int dim;
  int P;
  int Q;
  int n_sides;
  int n_components;
  /// As [part][value, derivative][point][node], for a whole face, its lower half and its upper one.
  DeviceArray<Number> tables;
  DeviceArray<Number> line_weights;
  Number* diagonal;

  SUMAC_FUNCTION FaceFrame frame(std::size_t batch, int side, int lane) const {
    return {color.frames((batch * 2 + side) * width + lane)};
  }

  SUMAC_FUNCTION bool is_own_neighbor(std::size_t batch, int lane) const {
    return n_sides == 2 &&
           color.local_to_global(batch, 0, lane) == color.local_to_global(batch, 1, lane);
  }

  /// The number in its cell of a node on the face.
  SUMAC_FUNCTION int node_at(FaceFrame frame, const Place& place) const {
    const NodeSteps steps = frame.steps(dim, P);
    return steps.first + place.along[0] * steps.along[0] + place.along[1] * steps.along[1];
  }

  SUMAC_FUNCTION Place place_of(FaceFrame frame, int node) const {
    const auto index = [&](int d, bool runs_back) {
      const int i = node / power(P, d) % P;
      return runs_back ? P - 1 - i : i;
    };
    Place place{{0, 0}, index(frame.face() / 2, frame.face() % 2 == 1)};
    for (int t = 0; t < dim - 1; ++t)
      place.along[t] = index(frame.direction(t), frame.is_reversed(t));
    return place;
  }

  /// Tabulates the shape function of the node at `places`, which has one entry for each lane. A
  /// negative depth gives zero.
  SUMAC_FUNCTION void tabulate(std::size_t batch, int side, const Place* places,
                               Shape& shape) const {
    const bool is_coarse = side == 1 && color.to_lower_half.size() > 0;
    for (int t = 0; t < dim - 1; ++t) {
      const Number* columns[width];
      for (int lane = 0; lane < width; ++lane) {
        const int part = !is_coarse ? 0 : frame(batch, side, lane).is_upper_half(t) ? 2 : 1;
        columns[lane] = tables.data() + part * 2 * Q * P + places[lane].along[t];
      }
      for (int q = 0; q < Q; ++q) {
        shape.values[t][q] = Value::generate([&](int lane) { return columns[lane][q * P]; });
        shape.derivatives[t][q] =
            Value::generate([&](int lane) { return columns[lane][(Q + q) * P]; });
      }
    }
    if (dim == 2) shape.values[1][0] = 1;
    shape.on_face = Value::generate([&](int lane) { return places[lane].depth == 0; });
    shape.slope = Value::generate([&](int lane) {
      return places[lane].depth < 0 ? Number{0} : color.inward_slopes(places[lane].depth);
    });
  }

  /// The integral of the terms with `tested` as v on `side`, and `shape` as u on `shape_side`. It
  /// counts the flux of u twice, in place of that of v.
  SUMAC_FUNCTION Value integral(std::size_t batch, int side, const Shape& tested, int shape_side,
                                const Shape& shape) const {
    const bool is_affine = color.cell_class != CellClass::curved;
    const int n_points = power(Q, dim - 1);
    const int n_stored = is_affine ? 1 : n_points;
    Value sum = 0;
    for (int j = 0; j < n_points / Q; ++j)
      for (int i = 0; i < Q; ++i) {
        const int q = is_affine ? 0 : j * Q + i;
        const auto factor = [&](int of_side, int t) {
          return load_pack(color.normal_slopes.data() +
                           pack_offset(n_stored, n_sides * dim, batch, q, of_side * dim + t));
        };
        const Value along = shape.values[0][i] * shape.values[1][j];
        Value tangential = factor(shape_side, 0) * shape.derivatives[0][i] * shape.values[1][j];
        if (dim == 3)
          tangential += factor(shape_side, 1) * shape.values[0][i] * shape.derivatives[1][j];
        const Value derivative =
            shape.on_face * tangential + factor(shape_side, dim - 1) * shape.slope * along;

        const Value inverse_size =
            n_sides == 1 ? -factor(0, dim - 1) : 0.5 * (factor(1, dim - 1) - factor(0, dim - 1));
        const auto at = weights.at(batch, n_points, j * Q + i, inverse_size);
        Value JxW = load_pack(color.JxW.data() + pack_offset(n_stored, 1, batch, q, 0));
        if (is_affine) JxW *= line_weights(i) * (dim == 3 ? line_weights(j) : 1);
        const Value jump = (shape_side == 0 ? 1 : -1) * shape.on_face * along;
        sum += (at.penalty * jump - (n_sides == 1 ? 2 : 1) * at.k * derivative) * JxW *
               tested.values[0][i] * tested.values[1][j];
      }
    return side == 0 ? sum : -sum;
  }

  SUMAC_FUNCTION void add_node(std::size_t batch, int side, int face_node) const {
    const Place place{{face_node % P, face_node / P}, 0};
    Place places[width];
    Place opposite[width];
    int nodes[width];
    bool meets_itself = false;
    for (int lane = 0; lane < width; ++lane) {
      places[lane] = place;
      // A wall lists the nodes on its face first.
      nodes[lane] = n_sides == 1 ? face_node : node_at(frame(batch, side, lane), place);
      opposite[lane] = is_own_neighbor(batch, lane)
                           ? place_of(frame(batch, 1 - side, lane), nodes[lane])
                           : Place{{0, 0}, -1};
      meets_itself = meets_itself || opposite[lane].depth >= 0;
    }
    Shape shape;
    tabulate(batch, side, places, shape);
    Value sum = integral(batch, side, shape, side, shape);
    if (meets_itself) {
      Shape other;
      tabulate(batch, 1 - side, opposite, other);
      sum += integral(batch, side, shape, 1 - side, other);
    }

    for (int lane = 0; lane < width && batch * width + lane < color.n_cells; ++lane) {
      const LocalIndex node =
          n_sides == 1 ? PackedNode{color.local_to_global(batch, nodes[lane], lane)}.index()
                       : color.local_to_global(batch, side, lane) + nodes[lane];
      for (int c = 0; c < n_components; ++c) {
        if (n_sides == 1 && weights.holds(batch, n_components, c)[lane] == 0) continue;
        Number* entry = diagonal + std::size_t{node} * n_components + c;
        if constexpr (on_gpu)
          atomic_add(entry, sum[lane]);
        else
          *entry += sum[lane];
      }
    }
  }

  SUMAC_FUNCTION std::size_t nodes_per_batch() const { return n_sides * power(P, dim - 1); }

  /// A GPU thread takes a node of one side, and a CPU thread a chunk of batches.
  SUMAC_FUNCTION std::size_t nodes_per_item() const {
    return on_gpu ? 1 : color.batches_per_chunk * nodes_per_batch();
  }

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    const std::size_t n = nodes_per_batch();
    const std::size_t n_face_nodes = n / n_sides;
    for (std::size_t i = item * nodes_per_item();
         i < (item + 1) * nodes_per_item() && i < color.n_batches * n; ++i)
      add_node(i / n, i % n / n_face_nodes, i % n_face_nodes);
  }
};

template <class Number>
DeviceArray<Number> shape_tables_of_parts(int degree, const std::vector<double>& points) {
  const auto nodes = gauss_lobatto_rule(degree + 1).points;
  std::vector<Number> tables;
  for (const auto& [start, length] :
       {std::pair(0.0, 1.0), std::pair(0.0, 0.5), std::pair(0.5, 0.5)}) {
    std::vector<double> in_part = points;
    for (double& x : in_part) x = start + length * x;
    for (const double value : lagrange_values(nodes, in_part)) tables.push_back(value);
    for (const double slope : lagrange_derivatives(nodes, in_part))
      tables.push_back(length * slope);
  }
  return upload("face_shapes", tables);
}

}  // namespace

template <class Number>
void add_penalty_diagonal(const Domain<Number>& faces, const Color<Number>& color,
                          const PenaltyWeights<Number>& weights, Vector<Number>& diagonal) {
  const SpaceArrays& space = *faces.space;
  const Rule& rule = faces.rule.line;
  const PenaltyDiagonal<Number> kernel{
      color,
      weights,
      space.mesh->dim,
      space.degree + 1,
      static_cast<int>(rule.points.size()),
      faces.kind == EntityKind::interior_face ? 2 : 1,
      space.n_components,
      shape_tables_of_parts<Number>(space.degree, rule.points),
      upload("line_weights", std::vector<Number>(rule.weights.begin(), rule.weights.end())),
      diagonal.storage().data()};
  const std::size_t n_nodes = color.n_batches * kernel.nodes_per_batch();
  Kokkos::parallel_for("penalty_diagonal", range((n_nodes - 1) / kernel.nodes_per_item() + 1),
                       kernel);
  ExecutionSpace().fence();  // The tables must outlive the kernel.
}

template void add_penalty_diagonal(const Domain<double>&, const Color<double>&,
                                   const PenaltyWeights<double>&, Vector<double>&);
template void add_penalty_diagonal(const Domain<float>&, const Color<float>&,
                                   const PenaltyWeights<float>&, Vector<float>&);

}  // namespace sumac::detail
