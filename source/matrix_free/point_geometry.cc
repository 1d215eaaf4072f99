#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sumac/base/detail/simplex.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {
namespace {

constexpr int max_shape_nodes_1d = 17;

/// Stores what is wanted of a cell's map at a point, and looks out for inverted cells.
template <int dim, class Number>
struct MapWriter {
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;

  CellBatches<Number> color;
  PointGeometry<Number> result;

  /// A point and the tangents there.
  struct Jet {
    Vector point;
    Matrix<Value, dim> tangents;
  };

  SUMAC_FUNCTION Vector shape_vector(std::size_t batch, int index) const {
    Vector vector;
    const Value* entries = &color.shape(batch, 0, 0) + index * dim;
    for (int d = 0; d < dim; ++d) vector[d] = entries[d];
    return vector;
  }

  SUMAC_FUNCTION void store_row(std::size_t batch, int q, int d, const Vector& row) const {
    const PackView<Number>& view = result.inv_jacobian;
    if constexpr (has_compact_jacobians<Number>(dim))
      CompactJacobians(view.data(), view.extent(1), batch)
          .set_row(q, d, {{row[0][0], row[1][0], row[2][0]}});
    else
      for (int e = 0; e < dim; ++e) view(batch, q, d * dim + e) = row[e];
  }

  SUMAC_FUNCTION void store(std::size_t batch, int q, const Jet& jet, Number weight,
                            std::size_t& first_inverted) const {
    const auto adjugate = cofactor(jet.tangents);
    const Value det = dot(jet.tangents[0], adjugate[0]);
    const auto inverse = adjugate / det;
    if (result.q_points.data())
      for (int d = 0; d < dim; ++d)
        result.q_points(batch, q, d) = color.origin(batch, 0, d) + jet.point[d];
    if (result.inv_jacobian.data())
      for (int d = 0; d < dim; ++d) store_row(batch, q, d, inverse[d]);
    if (result.JxW.data()) result.JxW(batch, q, result.JxW.extent(2) - 1) = det * weight;
    if (result.metric.data())
      for (int d = 0, entry = 0; d < dim; ++d)
        for (int e = d; e < dim; ++e, ++entry)
          result.metric(batch, q, entry) = weight * dot(adjugate[d], inverse[e]);
    for (int lane = 0; lane < Value::width; ++lane)
      if (!(det[lane] > 0) && batch * Value::width + lane < first_inverted)
        first_inverted = batch * Value::width + lane;
  }
};

/// Evaluates the maps of hypercubes by sum factorization with run-time sizes. Each work item takes
/// one line of points along the last direction.
template <int dim, class Number>
struct EvaluateMap : MapWriter<dim, Number> {
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;
  using Jet = typename MapWriter<dim, Number>::Jet;

  int n_points_1d;
  int n_nodes_1d;
  /// The 1D basis of `CellBatches::shape`, as [point][node].
  DeviceArray<Number> values;
  DeviceArray<Number> slopes;
  DeviceArray<Number> weights;

  SUMAC_FUNCTION Vector node(std::size_t batch, int index) const {
    // An affine cell stores only the coefficients of the monomials x, y and z.
    if (this->color.cell_class < CellClass::multilinear) {
      if (index != 1 && index != 2 && index != 4) return {};
      index /= 2;
    }
    return this->shape_vector(batch, index);
  }

  /// Contracts the nodes from `first` on along the directions below `n_directions`.
  template <int n_directions>
  SUMAC_FUNCTION Jet contract(std::size_t batch, int first, const int* place) const {
    if constexpr (n_directions == 0) {
      return {node(batch, first), {}};
    } else {
      Jet sum{};
      for (int i = 0; i < n_nodes_1d; ++i)
        accumulate<n_directions - 1>(
            sum, contract<n_directions - 1>(batch, first * n_nodes_1d + i, place), place, i);
      return sum;
    }
  }

  template <int d>
  SUMAC_FUNCTION void accumulate(Jet& sum, const Jet& part, const int* place, int i) const {
    const Value value = values(place[d] * n_nodes_1d + i);
    sum.point += value * part.point;
    for (int e = 0; e < d; ++e) sum.tangents[e] += value * part.tangents[e];
    sum.tangents[d] += Value(slopes(place[d] * n_nodes_1d + i)) * part.point;
  }

  SUMAC_FUNCTION void operator()(std::size_t item, std::size_t& first_inverted) const {
    const int Q = n_points_1d;
    const int n_lines = dim == 3 ? Q * Q : Q;
    const std::size_t batch = item / n_lines;
    const int line = item % n_lines;
    int place[3] = {line % Q, line / Q, 0};

    Jet layers[max_shape_nodes_1d];
    for (int i = 0; i < n_nodes_1d; ++i) layers[i] = contract<dim - 1>(batch, i, place);
    for (int k = 0; k < Q; ++k) {
      place[dim - 1] = k;
      Jet jet{};
      for (int i = 0; i < n_nodes_1d; ++i) accumulate<dim - 1>(jet, layers[i], place, i);
      Number weight = 1;
      for (int d = 0; d < dim; ++d) weight *= weights(place[d]);

      this->store(batch, line + n_lines * k, jet, weight, first_inverted);
    }
  }
};

/// Evaluates the maps of simplices. Each work item takes one point.
template <int dim, class Number>
struct EvaluateSimplexMap : MapWriter<dim, Number> {
  using Value = Simd<Number>;

  int n_points;
  int n_nodes;
  /// The basis of `CellBatches::shape`, as [point][node][value and derivatives].
  DeviceArray<Number> shapes;
  DeviceArray<Number> weights;

  SUMAC_FUNCTION void operator()(std::size_t item, std::size_t& first_inverted) const {
    const std::size_t batch = item / n_points;
    const int q = item % n_points;
    typename MapWriter<dim, Number>::Jet jet{};
    for (int i = 0; i < n_nodes; ++i) {
      const auto node = this->shape_vector(batch, i);
      const Number* shape = &shapes((q * n_nodes + i) * (dim + 1));
      jet.point += Value(shape[0]) * node;
      for (int d = 0; d < dim; ++d) jet.tangents[d] += Value(shape[1 + d]) * node;
    }
    this->store(batch, q, jet, weights(q), first_inverted);
  }
};

template <class Number>
DeviceArray<Number> mapping_table(const std::vector<double>& entries) {
  return upload("mapping_table", std::vector<Number>(entries.begin(), entries.end()));
}

/// Returns the first inverted cell.
template <class Kernel>
std::size_t run_map(std::size_t n_items, const Kernel& kernel) {
  std::size_t first_inverted = 0;
  Kokkos::parallel_reduce("point_geometry", range(n_items), kernel,
                          Kokkos::Min<std::size_t>(first_inverted));
  return first_inverted;
}

template <int dim, class Number>
std::size_t evaluate_simplex_map(const Domain<Number>& domain, const Color<Number>& color,
                                 const PointGeometry<Number>& result) {
  const WeightedPoints rule =
      result.takes_midpoint_rule ? simplex_rule(dim, 1) : domain.rule.in_dimension(dim);
  const bool is_curved = color.cell_class == CellClass::curved;
  const int degree = is_curved ? domain.space->mesh->mapping_degree : 1;
  const int n_nodes = n_simplex_nodes(dim, degree);
  const auto kinds = simplex_shapes(dim, degree, rule.points);
  // An affine cell does not store its first node, which is zero.
  const int first_node = is_curved ? 0 : 1;
  std::vector<double> shapes;
  for (int i = 0; i < static_cast<int>(kinds[0].size()); ++i)
    for (int kind = 0; kind <= dim && i % n_nodes >= first_node; ++kind)
      shapes.push_back(kinds[kind][i]);

  const int n_points = static_cast<int>(rule.points.size());
  return run_map(std::size_t{color.n_batches} * n_points,
                 EvaluateSimplexMap<dim, Number>{{color, result},
                                                 n_points,
                                                 n_nodes - first_node,
                                                 mapping_table<Number>(shapes),
                                                 mapping_table<Number>(rule.weights)});
}

template <int dim, class Number>
std::size_t evaluate_map(const Domain<Number>& domain, const Color<Number>& color,
                         const PointGeometry<Number>& result) {
  if (domain.rule.family == CellFamily::simplex)
    return evaluate_simplex_map<dim>(domain, color, result);
  const auto& points = domain.rule.line.points;
  std::vector<double> values;
  std::vector<double> slopes;
  if (color.cell_class == CellClass::curved) {
    const auto nodes = gauss_lobatto_rule(domain.space->mesh->mapping_degree + 1).points;
    if (nodes.size() > max_shape_nodes_1d)
      throw InputError(fmt::format("The mapping degree is {}, and the limit is {}.",
                                   nodes.size() - 1, max_shape_nodes_1d - 1));
    values = lagrange_values(nodes, points);
    slopes = lagrange_derivatives(nodes, points);
  } else {
    for (const double x : points) {
      values.insert(values.end(), {1, x});
      slopes.insert(slopes.end(), {0, 1});
    }
  }
  const int Q = static_cast<int>(points.size());
  return run_map(std::size_t{color.n_batches} * power(Q, dim - 1),
                 EvaluateMap<dim, Number>{{color, result},
                                          Q,
                                          static_cast<int>(values.size()) / Q,
                                          mapping_table<Number>(values),
                                          mapping_table<Number>(slopes),
                                          mapping_table<Number>(domain.rule.line.weights)});
}

}  // namespace

template <class Number>
void compute_point_geometry(const Domain<Number>& domain, const Color<Number>& color,
                            const PointGeometry<Number>& result) {
  const MeshArrays& mesh = *domain.space->mesh;
  const std::size_t inverted = mesh.dim == 2 ? evaluate_map<2>(domain, color, result)
                                             : evaluate_map<3>(domain, color, result);
  if (inverted >= color.n_cells) return;
  const std::size_t cell = download(color.mesh_cell)[inverted];
  const double* vertex = &mesh.geometry_nodes[cell * (mesh.geometry_nodes.size() / mesh.n_cells)];
  throw InputError(fmt::format(
      "The cell with a vertex at ({:g}) is inverted: its Jacobian is not positive at a quadrature "
      "point. Refine or smooth the mesh there.",
      fmt::join(vertex, vertex + mesh.dim, ", ")));
}

template void compute_point_geometry(const Domain<double>&, const Color<double>&,
                                     const PointGeometry<double>&);
template void compute_point_geometry(const Domain<float>&, const Color<float>&,
                                     const PointGeometry<float>&);

}  // namespace sumac::detail
