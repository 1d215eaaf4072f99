#include "cell_transfer.h"

#include <algorithm>

#include "sumac/linalg/detail/entrywise.h"
#include "sumac/matrix_free/cell.h"
#include "sumac/matrix_free/detail/launch.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {
namespace {

using Value = Simd<float>;
constexpr int cell_lanes = Value::width;
constexpr LocalIndex foreign_bit = NestedCells::foreign_bit;

/// Whether a node has the `foreign_bit` in all lanes of a batch, as is common on a regular mesh.
SUMAC_FUNCTION bool are_all_foreign(const LocalIndex* nodes) {
  LocalIndex common = foreign_bit;
  for (int lane = 0; lane < cell_lanes; ++lane) common &= load_constant(nodes + lane);
  return common != 0;
}

/// Which part of its coarse cell a fine cell takes up along a direction.
enum Part : int { lower_half, upper_half, whole, n_parts };

SUMAC_FUNCTION int part_of(unsigned child, int direction) {
  return child == CoarseCells::same_cell ? int{whole} : static_cast<int>(child >> direction & 1U);
}

/// The 1D basis of one degree at the nodes of another, as [part][node][basis function]. For the two
/// halves, `place` maps the nodes into the coordinate of the basis.
template <class Place>
std::vector<double> basis_by_parts(int basis_degree, int node_degree, const Place& place) {
  std::vector<double> points;
  for (int part = 0; part < n_parts; ++part)
    for (const double x : gauss_lobatto_rule(node_degree + 1).points)
      points.push_back(part == whole ? x : place(x, part));
  return lagrange_values(gauss_lobatto_rule(basis_degree + 1).points, points);
}

/// Gives the 1D matrix from the C coarse nodes to the P fine ones, for a batch and a direction.
template <int P, int C>
class Embedding {
  using Matrix = LineMatrix<Value, P, C>;

 public:
  explicit Embedding(const NestedCells& /*cells*/) {
    static const Matrix matrix(
        lagrange_values(gauss_lobatto_rule(C).points, gauss_lobatto_rule(P).points));
    matrix_ = matrix;
  }

  SUMAC_FUNCTION const Matrix& operator()(std::size_t /*batch*/, int /*direction*/) const {
    return matrix_;
  }

 private:
  Matrix matrix_;
};

/// A square matrix that differs from lane to lane.
template <int P>
struct LaneMatrix {
  using Line = Tensor<Value, P>;
  Value entries[P][P];

  SUMAC_FUNCTION Line operator*(const Line& x) const { return times<false>(x); }
  SUMAC_FUNCTION Line transposed_times(const Line& x) const { return times<true>(x); }

  template <bool transposed>
  SUMAC_FUNCTION Line times(const Line& x) const {
    Line y{};
    for (int i = 0; i < P; ++i)
      for (int j = 0; j < P; ++j) y[i] += (transposed ? entries[j][i] : entries[i][j]) * x[j];
    return y;
  }
};

template <int P>
class Embedding<P, P> {
 public:
  explicit Embedding(const NestedCells& cells) : child_(cells.child.data()) {
    static const std::vector<double> values =
        basis_by_parts(P - 1, P - 1, [](double x, int half) { return (x + half) / 2; });
    std::copy(values.begin(), values.end(), by_parts_);
  }

  SUMAC_FUNCTION LaneMatrix<P> operator()(std::size_t batch, int direction) const {
    LaneMatrix<P> matrix;
    for (int k = 0; k < P * P; ++k)
      matrix.entries[k / P][k % P] = Value::generate([&](int lane) {
        return by_parts_[part_of(child_[batch * cell_lanes + lane], direction) * P * P + k];
      });
    return matrix;
  }

 private:
  const std::uint8_t* child_;
  float by_parts_[n_parts * P * P];
};

/// Takes a linear function on [0, 1] to its values at `left` and `right`.
struct Segment {
  using Line = Tensor<Value, 2>;
  Value left;
  Value right;

  SUMAC_FUNCTION Line operator*(const Line& x) const {
    return {{(1 - left) * x[0] + left * x[1], (1 - right) * x[0] + right * x[1]}};
  }
  SUMAC_FUNCTION Line transposed_times(const Line& x) const {
    return {{(1 - left) * x[0] + (1 - right) * x[1], left * x[0] + right * x[1]}};
  }
};

template <>
class Embedding<2, 2> {
 public:
  explicit Embedding(const NestedCells& cells) : child_(cells.child.data()) {}

  SUMAC_FUNCTION Segment operator()(std::size_t batch, int direction) const {
    Segment segment{0, 1};
    for (int lane = 0; lane < cell_lanes; ++lane) {
      const int part = part_of(child_[batch * cell_lanes + lane], direction);
      if (part == whole) continue;
      const float left = 0.5F * part;
      segment.left.set(lane, left);
      segment.right.set(lane, left + 0.5F);
    }
    return segment;
  }

 private:
  const std::uint8_t* child_;
};

/// What prolongation and restriction share. A cell has P fine and C coarse nodes along each axis.
template <int dim, int degree, int coarse_degree>
struct Sweeps {
  static constexpr int P = degree + 1;
  static constexpr int C = coarse_degree + 1;
  using Batch = BatchBase<Element<dim, degree, 1, P, float>, dim>;

  explicit Sweeps(const NestedCells& cells)
      : embedding(cells),
        fine_nodes(cells.fine_nodes.data()),
        coarse_nodes(cells.coarse_nodes.data()),
        n_components(cells.fine.n_components) {}

  /// The first lane of node (a, b, c), in an array with n nodes along each axis.
  template <int n>
  static SUMAC_FUNCTION std::size_t place(const Batch& cell, int a, int b, int c) {
    constexpr int n_nodes = dim == 3 ? n * n * n : n * n;
    return (cell.batch * n_nodes + lexicographic<dim, n>(a, b, c)) * cell_lanes;
  }

  Embedding<P, C> embedding;
  const LocalIndex* fine_nodes;
  const LocalIndex* coarse_nodes;
  std::size_t n_components;
};

template <int dim, int degree, int coarse_degree>
struct Prolongation {
  using Shared = Sweeps<dim, degree, coarse_degree>;
  using Batch = typename Shared::Batch;
  static constexpr int P = Shared::P;
  static constexpr int C = Shared::C;

  Shared sweeps;
  float* fine;
  const float* coarse;

  SUMAC_FUNCTION void operator()(const Batch& cell) const {
    const auto& team = cell.team;
    const auto& along_a = sweeps.embedding(cell.batch, direction<dim>(axis_a));
    const auto& along_c = sweeps.embedding(cell.batch, direction<dim>(axis_c));
    const std::size_t n = sweeps.n_components;
    typename Batch::Team::OwnLines lines;
    const auto tile = team.tile(0, lines);

    for (std::size_t component = 0; component < n; ++component) {
      team.template for_each_line<C, C>([&](int c, int b) {
        Tensor<Value, C> line;
        for (int a = 0; a < C; ++a) {
          const LocalIndex* nodes = sweeps.coarse_nodes + Shared::template place<C>(cell, a, b, c);
          line[a] = Value::generate([&](int lane) { return coarse[nodes[lane] * n + component]; });
        }
        tile.template store<axis_a>(c, b, along_a * line);
      });
      team.barrier();
      if constexpr (dim == 3) sweep_b(cell, tile);
      team.template for_each_line<P, P>([&](int a, int b) {
        const auto line = along_c * tile.template load<axis_c, C>(a, b);
        SUMAC_UNROLL_ON_GPU
        for (int c = 0; c < P; ++c) {
          const LocalIndex* nodes = sweeps.fine_nodes + Shared::template place<P>(cell, a, b, c);
          if (cell.n_lanes > 0) write_own(nodes, component, line[c]);
        }
      });
      team.barrier();
    }
  }

  SUMAC_FUNCTION void write_own(const LocalIndex* nodes, std::size_t component, Value value) const {
    if (are_all_foreign(nodes)) return;
    SUMAC_UNROLL
    for (int lane = 0; lane < cell_lanes; ++lane)
      if (const LocalIndex node = load_constant(nodes + lane); (node & foreign_bit) == 0)
        fine[node * sweeps.n_components + component] = value[lane];
  }

  template <class Tile>
  SUMAC_FUNCTION void sweep_b(const Batch& cell, const Tile& tile) const {
    const auto& along_b = sweeps.embedding(cell.batch, direction<dim>(axis_b));
    cell.team.template for_each_line<C, P>([&](int c, int a) {
      tile.template store<axis_b>(c, a, along_b * tile.template load<axis_b, C>(c, a));
    });
    cell.team.barrier();
  }
};

template <int dim, int degree, int coarse_degree>
struct Restriction {
  using Shared = Sweeps<dim, degree, coarse_degree>;
  using Batch = typename Shared::Batch;
  static constexpr int P = Shared::P;
  static constexpr int C = Shared::C;

  Shared sweeps;
  const float* fine;
  float* shares;
  std::size_t shares_per_component;

  SUMAC_FUNCTION void operator()(const Batch& cell) const {
    const auto& team = cell.team;
    const auto& along_a = sweeps.embedding(cell.batch, direction<dim>(axis_a));
    const auto& along_c = sweeps.embedding(cell.batch, direction<dim>(axis_c));
    const std::size_t n = sweeps.n_components;
    typename Batch::Team::OwnLines lines;
    const auto tile = team.tile(0, lines);

    for (std::size_t component = 0; component < n; ++component) {
      team.template for_each_line<P, P>([&](int a, int b) {
        Tensor<Value, P> line;
        SUMAC_UNROLL_ON_GPU
        for (int c = 0; c < P; ++c) {
          const LocalIndex* nodes = sweeps.fine_nodes + Shared::template place<P>(cell, a, b, c);
          line[c] = own_values(nodes, component);
        }
        tile.template store<axis_c>(a, b, along_c.transposed_times(line));
      });
      team.barrier();
      if constexpr (dim == 3) sweep_b(cell, tile);
      team.template for_each_line<C, C>([&](int c, int b) {
        const auto line = along_a.transposed_times(tile.template load<axis_a, P>(c, b));
        float* own = shares + component * shares_per_component;
        for (int a = 0; a < C && cell.n_lanes > 0; ++a)
          for (int lane = 0; lane < cell_lanes; ++lane)
            own[Shared::template place<C>(cell, a, b, c) + lane] = line[a][lane];
      });
      team.barrier();
    }
  }

  /// Reading foreign nodes too, and dropping their values, costs less than a branch for each lane.
  SUMAC_FUNCTION Value own_values(const LocalIndex* nodes, std::size_t component) const {
    if (are_all_foreign(nodes)) return 0;
    const Value values = Value::generate([&](int lane) {
      const std::size_t dof = (nodes[lane] & ~foreign_bit) * sweeps.n_components + component;
      return fine[dof];
    });
    const Value signs =
        Value::generate([&](int lane) { return static_cast<std::int32_t>(nodes[lane]); });
    return select(signs < 0, 0, values);
  }

  template <class Tile>
  SUMAC_FUNCTION void sweep_b(const Batch& cell, const Tile& tile) const {
    const auto& along_b = sweeps.embedding(cell.batch, direction<dim>(axis_b));
    cell.team.template for_each_line<C, P>([&](int c, int a) {
      tile.template store<axis_b>(c, a,
                                  along_b.transposed_times(tile.template load<axis_b, P>(c, a)));
    });
    cell.team.barrier();
  }
};

/// No two cells write to the same place, so they all make one color.
template <class Kernel, class... Arguments>
void launch_on_cells(const char* label, const NestedCells& cells, Arguments... arguments) {
  Color<float> color;
  color.n_cells = cells.n_cells;
  color.n_batches = divide_rounding_up(cells.n_cells, cell_lanes);
  launch<typename Kernel::Batch, 1>(label, color, {0, color.n_batches},
                                    Kernel{typename Kernel::Shared(cells), arguments...});
}

/// Runs `Kernel<dim, degree, coarse_degree>{sweeps, arguments...}`.
template <template <int, int, int> class Kernel, int degree = 1, int coarse_degree = 1,
          class... Arguments>
void run(const char* label, const NestedCells& cells, Arguments... arguments) {
  if constexpr (degree < FunctionSpace<3>::max_degree && coarse_degree == std::max(degree / 2, 1))
    if (cells.fine.degree > degree)
      return run<Kernel, degree + 1, (degree + 1) / 2>(label, cells, arguments...);
  if constexpr (degree <= CellTransfer::max_kept_degree && coarse_degree < degree)
    if (cells.coarse.degree == degree)
      return run<Kernel, degree, degree>(label, cells, arguments...);
  if (cells.n_cells == 0) return;
  if (cells.fine.dim == 2)
    launch_on_cells<Kernel<2, degree, coarse_degree>>(label, cells, arguments...);
  else
    launch_on_cells<Kernel<3, degree, coarse_degree>>(label, cells, arguments...);
}

/// Writes one share of `CellTransfer::interpolate`. This kernel runs once for each update, so its
/// sizes need not be constants.
struct Interpolation {
  NestedCells cells;
  float* shares;
  const float* fine;
  /// The fine 1D basis at the coarse nodes, for each part.
  DeviceArray<double> basis;
  int P;
  int C;

  SUMAC_FUNCTION void operator()(std::size_t share) const {
    const bool is_3d = cells.fine.dim == 3;
    const std::size_t n_nodes = is_3d ? C * C * C : C * C;
    const std::size_t component = share / cells.coarse_nodes.size();
    const std::size_t place = share % cells.coarse_nodes.size();
    const std::size_t lane = place % cell_lanes;
    const std::size_t batch = place / cell_lanes / n_nodes;
    const int node = place / cell_lanes % n_nodes;

    const unsigned child = P > C ? CoarseCells::same_cell : cells.child(batch * cell_lanes + lane);
    bool is_inside = true;
    const double* along[3] = {};
    for (int d = 0, rest = node; d < cells.fine.dim; ++d, rest /= C) {
      const int part = part_of(child, d);
      const int beyond_middle = 2 * (rest % C) - (C - 1);
      if (part == lower_half ? beyond_middle > 0 : part == upper_half && beyond_middle < 0)
        is_inside = false;
      along[d] = basis.data() + (part * C + rest % C) * P;
    }
    if (!is_inside || fine == nullptr) {
      shares[share] = is_inside ? 1 : 0;
      return;
    }
    const int n_lines = is_3d ? P * P : P;
    double sum = 0;
    for (int line = 0; line < n_lines; ++line) {
      const double across = along[1][line % P] * (is_3d ? along[2][line / P] : 1.0);
      for (int i = 0; i < P && across != 0; ++i) {
        const std::size_t fine_node =
            cells.fine_nodes(((batch * n_lines + line) * P + i) * cell_lanes + lane) & ~foreign_bit;
        sum += across * along[0][i] * fine[fine_node * cells.fine.n_components + component];
      }
    }
    shares[share] = sum;
  }
};

}  // namespace

void CellTransfer::prolongate(float* fine, const float* coarse) const {
  run<Prolongation>("prolongate", cells_, fine, coarse);
}

void CellTransfer::restrict_defect(float* coarse, const float* fine) const {
  run<Restriction>("restrict", cells_, fine, shares_.values().data(), cells_.coarse_nodes.size());
  shares_.sum_into(coarse);
}

void CellTransfer::interpolate(float* coarse, const float* fine) const {
  const int fine_degree = cells_.fine.degree;
  const int coarse_degree = cells_.coarse.degree;
  const auto into_half = [](double x, int half) { return 2 * x - half; };
  const auto basis =
      upload("transfer_basis", basis_by_parts(fine_degree, coarse_degree, into_half));
  for_each_entry("interpolate_to_coarse", shares_.values().size(),
                 Interpolation{cells_, shares_.values().data(), fine, basis, fine_degree + 1,
                               coarse_degree + 1});
  shares_.sum_into(coarse);
}

}  // namespace sumac::detail
