#include "sumac/operators/detail/cartesian_neighbors.h"

#include <cmath>

#include "../matrix_free/cell_order.h"

namespace sumac::detail {
namespace {

template <class Number>
bool is_cartesian(const Domain<Number>& cells, LocalIndex cell) {
  return cell < cells.space->mesh->n_cells && (*cells.order->classes)[cell] == CellClass::cartesian;
}

double length_of_box(const MeshArrays& mesh, LocalIndex cell, int d) {
  const double* x = geometry_of(mesh, cell);
  const int vertex = mesh.mapping_degree * power(mesh.mapping_degree + 1, d);
  return std::abs(x[vertex * mesh.dim + d] - x[d]);
}

/// Collects the `CartesianNeighbors` of all colors on the host.
template <class Number>
class NeighborTables {
  static constexpr std::size_t width = Simd<Number>::width;

 public:
  explicit NeighborTables(const Domain<Number>& cells)
      : cells_(cells),
        n_faces_(2 * cells.space->mesh->dim),
        n_weights_(1 + cells.space->n_components),
        nodes_per_cell_(cells.n_nodes()),
        places_(cells.space->mesh->n_cells),
        tables_(cells.colors.size()) {
    for (LocalIndex index = 0; index < tables_.size(); ++index) {
      const Color<Number>& color = cells.colors[index];
      if (color.cell_class != CellClass::cartesian) continue;
      tables_[index].first_nodes.resize((color.n_batches + 1) * (n_faces_ + 1) * width);
      tables_[index].weights.resize(color.n_batches * n_faces_ * n_weights_);
      const auto members = download(color.mesh_cell);
      for (LocalIndex i = 0; i < color.n_cells; ++i) {
        places_[members[i]] = {index, i};
        for (int face = 0; face <= n_faces_; ++face)
          first_node({index, i}, face) = members[i] * nodes_per_cell_;
      }
    }
  }

  void join(LocalIndex cell, int face, LocalIndex neighbor, double ratio_of_sizes) {
    first_node(places_[cell], face) = neighbor * nodes_per_cell_;
    for (int entry = 0; entry < n_weights_; ++entry)
      weight(places_[cell], face, entry) = entry == 0 ? ratio_of_sizes / 2 : 0.5;
  }

  void hold(const BoundaryFace& wall, int component) {
    weight(places_[wall.cell], wall.face, 1 + component) = 1;
  }

  std::vector<CartesianNeighbors<Number>> to_device() {
    std::vector<CartesianNeighbors<Number>> result(tables_.size());
    for (LocalIndex index = 0; index < tables_.size(); ++index) {
      if (tables_[index].weights.empty()) continue;
      fill_spare_lanes(index);
      result[index] = {upload("neighbor_nodes", tables_[index].first_nodes),
                       upload("neighbor_weights", tables_[index].weights)};
    }
    return result;
  }

 private:
  struct Place {
    LocalIndex color;
    LocalIndex cell;
  };

  struct Table {
    std::vector<LocalIndex> first_nodes;
    std::vector<Simd<Number>> weights;
  };

  LocalIndex& first_node(Place at, int face) {
    return tables_[at.color]
        .first_nodes[(at.cell / width * (n_faces_ + 1) + face) * width + at.cell % width];
  }

  Number& weight(Place at, int face, int entry) {
    auto& pack =
        tables_[at.color].weights[(at.cell / width * n_faces_ + face) * n_weights_ + entry];
    return reinterpret_cast<Number*>(&pack)[at.cell % width];
  }

  void fill_spare_lanes(LocalIndex index) {
    const Color<Number>& color = cells_.colors[index];
    const Place last{index, color.n_cells - 1};
    for (LocalIndex i = color.n_cells; i < (color.n_batches + 1) * width; ++i)
      for (int face = 0; face <= n_faces_; ++face) {
        first_node({index, i}, face) = first_node(last, face);
        if (face == n_faces_ || i >= color.n_batches * width) continue;
        for (int entry = 0; entry < n_weights_; ++entry)
          weight({index, i}, face, entry) = weight(last, face, entry);
      }
  }

  const Domain<Number>& cells_;
  int n_faces_;
  int n_weights_;
  LocalIndex nodes_per_cell_;
  /// For each Cartesian cell of the mesh.
  std::vector<Place> places_;
  std::vector<Table> tables_;
};

/// A work item takes one line of nodes along x, in one batch.
template <class Number>
struct RegularFaceDiagonal {
  using Value = Simd<Number>;
  static constexpr int width = Value::width;

  CellBatches<Number> color;
  CartesianNeighbors<Number> neighbors;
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
    return neighbors.first_nodes((batch * (2 * dim + 1) + face) * width + lane);
  }

  /// The diagonal entry of the 1D operator at the node on a face, without the stiffness matrix.
  SUMAC_FUNCTION Value at_end(std::size_t batch, int face, int component) const {
    const Value* weights = &neighbors.weights((batch * 2 * dim + face) * (1 + n_components));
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

/// Replaces `columns` by the inverse of a positive definite matrix times them. Both are by rows.
void solve_by_elimination(std::vector<double> matrix, int n, std::vector<double>& columns) {
  const int m = columns.size() / n;
  for (int pivot = 0; pivot < n; ++pivot)
    for (int i = 0; i < n; ++i) {
      if (i == pivot) continue;
      const double factor = matrix[i * n + pivot] / matrix[pivot * n + pivot];
      for (int j = 0; j < n; ++j) matrix[i * n + j] -= factor * matrix[pivot * n + j];
      for (int j = 0; j < m; ++j) columns[i * m + j] -= factor * columns[pivot * m + j];
    }
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) columns[i * m + j] /= matrix[i * n + i];
}

}  // namespace

template <class Number>
SortedFaces sort_interior_faces(const Domain<Number>& cells) {
  const std::vector<FacePair>& pairs = cells.space->faces->pairs;
  SortedFaces sorted;
  for (LocalIndex position = 0; position < pairs.size(); ++position) {
    const FacePair& pair = pairs[position];
    const bool is_regular = !pair.hangs && pair.outer_frame.bits == (pair.inner_frame.bits ^ 1) &&
                            is_cartesian(cells, pair.inner) && is_cartesian(cells, pair.outer);
    (is_regular ? sorted.regular : sorted.others).push_back(position);
  }
  return sorted;
}

template <class Number>
SortedFaces sort_walls(const Domain<Number>& cells, const Walls& walls) {
  SortedFaces sorted;
  for (const LocalIndex position : walls.positions) {
    const bool is_regular = is_cartesian(cells, cells.space->mesh->boundary_faces[position].cell);
    (is_regular ? sorted.regular : sorted.others).push_back(position);
  }
  return sorted;
}

template <class Number>
std::vector<CartesianNeighbors<Number>> find_neighbors(const Domain<Number>& cells,
                                                       const std::vector<LocalIndex>& regular_faces,
                                                       const Walls& walls) {
  const SpaceArrays& space = *cells.space;
  NeighborTables<Number> tables(cells);
  for (const LocalIndex position : regular_faces) {
    const FacePair& pair = space.faces->pairs[position];
    const int face = pair.inner_frame.face();
    const double ratio = length_of_box(*space.mesh, pair.inner, face / 2) /
                         length_of_box(*space.mesh, pair.outer, face / 2);
    tables.join(pair.inner, face, pair.outer, ratio);
    tables.join(pair.outer, face ^ 1, pair.inner, 1 / ratio);
  }
  for (const std::size_t position : walls.positions)
    for (int c = 0; c < space.n_components; ++c)
      if (walls.is_held[position * space.n_components + c] != 0)
        tables.hold(space.mesh->boundary_faces[position], c);
  return tables.to_device();
}

template <class Number>
void add_regular_face_diagonal(const Domain<Number>& cells, const Color<Number>& color,
                               const CartesianNeighbors<Number>& neighbors, Number k,
                               Vector<Number>& diagonal) {
  const SpaceArrays& space = *cells.space;
  const int P = space.degree + 1;
  const PenaltyLineTables tables(space.degree, cells.rule.line);
  std::vector<Number> masses(P);
  for (int i = 0; i < P; ++i) masses[i] = tables.mass[i * P + i];
  const RegularFaceDiagonal<Number> kernel{color,
                                           neighbors,
                                           space.mesh->dim,
                                           P,
                                           space.n_components,
                                           k,
                                           static_cast<Number>(unit_penalty(space.degree)),
                                           static_cast<Number>(tables.end_derivatives[0]),
                                           static_cast<Number>(tables.end_derivatives[P]),
                                           upload("line_masses", masses),
                                           diagonal.storage().data()};
  Kokkos::parallel_for("penalty_diagonal",
                       range(std::size_t{color.n_batches} * power(P, kernel.dim - 1)), kernel);
  ExecutionSpace().fence();  // The masses must outlive the kernel.
}

PenaltyLineTables::PenaltyLineTables(int degree, const Rule& rule) {
  const int P = degree + 1;
  const auto nodes = gauss_lobatto_rule(P).points;
  end_derivatives = lagrange_derivatives(nodes, {0, 1});
  for (int i = 0; i < P; ++i) end_derivatives[i] *= -1;

  const auto values = lagrange_values(nodes, rule.points);
  const auto derivatives = lagrange_derivatives(nodes, rule.points);
  mass.resize(P * P);
  line_operator.resize(P * (P + 4));
  for (int i = 0; i < P; ++i) {
    double* row = &line_operator[i * (P + 4)];
    row[0] = end_derivatives[i];
    row[1] = i == 0 ? 1 : 0;
    row[P + 2] = i == degree ? 1 : 0;
    row[P + 3] = end_derivatives[P + i];
    for (std::size_t q = 0; q < rule.points.size(); ++q)
      for (int j = 0; j < P; ++j) {
        mass[i * P + j] += rule.weights[q] * values[q * P + i] * values[q * P + j];
        row[2 + j] += rule.weights[q] * derivatives[q * P + i] * derivatives[q * P + j];
      }
  }
  solve_by_elimination(mass, P, line_operator);
}

template SortedFaces sort_interior_faces(const Domain<double>&);
template SortedFaces sort_interior_faces(const Domain<float>&);
template SortedFaces sort_walls(const Domain<double>&, const Walls&);
template SortedFaces sort_walls(const Domain<float>&, const Walls&);
template std::vector<CartesianNeighbors<double>> find_neighbors(const Domain<double>&,
                                                                const std::vector<LocalIndex>&,
                                                                const Walls&);
template std::vector<CartesianNeighbors<float>> find_neighbors(const Domain<float>&,
                                                               const std::vector<LocalIndex>&,
                                                               const Walls&);
template void add_regular_face_diagonal(const Domain<double>&, const Color<double>&,
                                        const CartesianNeighbors<double>&, double, Vector<double>&);
template void add_regular_face_diagonal(const Domain<float>&, const Color<float>&,
                                        const CartesianNeighbors<float>&, float, Vector<float>&);

}  // namespace sumac::detail
