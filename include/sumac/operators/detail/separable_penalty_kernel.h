#pragma once

#include "sumac/operators/detail/cartesian_neighbors.h"

namespace sumac::detail {

/// With a uniform k, the interior penalty operator on a Cartesian cell is
///
///   L_a M M + M L_b M + M M L_c  =  M M M (M^-1 L_a + M^-1 L_b + M^-1 L_c),
///
/// where M is the 1D mass matrix, and L is the 1D operator with its face terms. Those need only the
/// value and the derivative at the end of each line of the two neighbors. So a cell takes six
/// sweeps on its nodes, reads its neighbors straight from the vector, and writes nothing but
/// itself.
template <class Element>
class SeparablePenaltyKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int P = Element::n_nodes_1d;
  static constexpr int n_components = Element::n_components;
  static constexpr int width = Value::width;

 public:
  using Batch = BatchBase<Element, dim, Team<Value, dim, P>>;
  static constexpr int n_tiles = 2;
  static constexpr double flops_per_point =
      n_components * dim *
      (6 * P + 10 + line_flops(2, P) + line_flops(P, P + 4) + line_flops(P, P)) / double{P};

  explicit SeparablePenaltyKernel(const PenaltyLineTables& tables)
      : mass_(tables.mass),
        end_derivatives_(tables.end_derivatives),
        line_operator_(tables.line_operator) {
    for (int i = 0; i < P; ++i) outward_[i] = tables.end_derivatives[i];
  }

  /// The kernel for one color. If it `overwrites`, the cells need not be zeroed first.
  SeparablePenaltyKernel with(const CartesianNeighbors<Number>& neighbors, Number k,
                              bool overwrites) const {
    SeparablePenaltyKernel result = *this;
    result.first_nodes_ = neighbors.first_nodes.data();
    result.weights_ = neighbors.weights.data();
    result.k_ = k;
    result.overwrites_ = overwrites;
    return result;
  }

  SUMAC_FUNCTION void operator()(const Batch& cell, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    SUMAC_NO_UNROLL
    for (int c = 0; c < n_components; ++c) apply(cell, src.values + c, dst.values + c, c);
  }

 private:
  using Line = Tensor<Value, P>;
  using OwnLines = typename Batch::Team::OwnLines;
  /// Where `first_nodes_` has the cell itself.
  static constexpr int itself = 2 * dim;

  /// The value and the outward derivative with which the lines of a neighbor end at the cell.
  class Traces {
   public:
    SUMAC_FUNCTION Tensor<Value, 2>& operator()(int u, int v) {
      return ends_[on_gpu ? 0 : u + P * v];
    }

   private:
    Tensor<Value, 2> ends_[on_gpu ? 1 : power(P, dim - 1)];
  };

  /// The first entry of a cell in each lane.
  template <class Entry>
  using Cells = Tensor<Entry*, width>;

  /// The last sweep reads only a thread's own line, so no barrier need precede the next component.
  SUMAC_FUNCTION void apply(const Batch& cell, const Number* src, Number* dst, int c) const {
    const auto& team = cell.team;
    OwnLines own;
    OwnLines spare;
    const auto values = team.tile(0, own);
    const auto sums = team.tile(1, spare);

    // All loads come before the first barrier, so that a GPU waits for memory only once.
    const auto cells = locate(src, cell.batch, itself);
    team.template for_each_line<P, P>(
        [&](int u, int v) { own.store(u, v, read_line<axis_c>(cells, u, v)); });
    Traces along_a[2];
    Traces along_b[2];
    Traces along_c[2];
    read_traces<axis_c>(cell, src, along_c);
    if constexpr (dim == 3) read_traces<axis_b>(cell, src, along_b);
    read_traces<axis_a>(cell, src, along_a);
    team.publish(own, values);

    sweep<axis_c>(cell, src, c, along_c, values, [&](int u, int v, Value scale, const Line& line) {
      sums.template store<axis_c>(u, v, scale * line);
    });
    if constexpr (dim == 3)
      sweep<axis_b>(
          cell, src, c, along_b, values, [&](int u, int v, Value scale, const Line& line) {
            sums.template store<axis_b>(u, v, sums.template load<axis_b, P>(u, v) + scale * line);
          });
    sweep<axis_a>(cell, src, c, along_a, values, [&](int u, int v, Value scale, const Line& line) {
      sums.template store<axis_a>(u, v,
                                  mass_ * (sums.template load<axis_a, P>(u, v) + scale * line));
    });

    if constexpr (dim == 3) {
      const auto next = locate(src, cell.batch + 1, itself);
      team.template for_each_line<P, P>([&](int u, int v) {
        fetch_ahead(next, u, v);
        sums.template store<axis_b>(u, v, mass_ * sums.template load<axis_b, P>(u, v));
      });
      team.barrier();
    }
    const auto targets = locate(dst, cell.batch, itself);
    const auto next = locate(dst, cell.batch + 1, itself);
    team.template for_each_line<P, P>([&](int u, int v) {
      fetch_ahead(next, u, v);
      write_line(mass_ * sums.template load<axis_c, P>(u, v), targets, cell.n_lanes, u, v);
    });
  }

  /// Calls `use(u, v, scale, line)` for each line along an axis, where M^-1 L u is scale times
  /// line.
  template <Axis axis, class Tile, class Use>
  SUMAC_FUNCTION void sweep(const Batch& cell, const Number* src, int c, Traces* traces,
                            const Tile& values, const Use& use) const {
    constexpr int d = direction<dim>(axis);
    constexpr auto unit = static_cast<Number>(unit_penalty_);
    const Value inverse_length =
        PackReader<Number, 1, dim * dim>(cell.data.inv_jacobian, cell.batch)[d * (dim + 1)];
    const Value scale = k_ * PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0] *
                        inverse_length * inverse_length;
    Value own_weight[2];
    Value neighbor_weight[2];
    SUMAC_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Value* weights = weights_ + (cell.batch * 2 * dim + 2 * d + side) * (1 + n_components);
      neighbor_weight[side] = load_pack(weights);
      own_weight[side] = load_pack(weights + 1 + c);
    }

    const auto next = locate(src, cell.batch + 1, 2 * d + 1);
    cell.team.template for_each_line<P, P>([&](int u, int v) {
      fetch_ahead(next, u, v);
      const Line line = values.template load<axis, P>(u, v);
      const auto derivatives = end_derivatives_ * line;
      Tensor<Value, P + 4> tested;
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i) tested[2 + i] = line[i];
      SUMAC_UNROLL
      for (int side = 0; side < 2; ++side) {
        const Tensor<Value, 2> neighbor = traces[side](u, v);
        const Value jump = line[side * (P - 1)] - select(neighbor_weight[side] > 0, neighbor[0], 0);
        tested[side == 0 ? 0 : P + 3] = -own_weight[side] * jump;
        tested[side == 0 ? 1 : P + 2] = unit * (own_weight[side] + neighbor_weight[side]) * jump -
                                        own_weight[side] * derivatives[side] +
                                        neighbor_weight[side] * neighbor[1];
      }
      use(u, v, scale, line_operator_ * tested);
    });
    cell.team.barrier();
  }

  template <Axis axis>
  SUMAC_FUNCTION void read_traces(const Batch& cell, const Number* src, Traces* traces) const {
    SUMAC_UNROLL
    for (int side = 0; side < 2; ++side) {
      const auto neighbors = locate(src, cell.batch, 2 * direction<dim>(axis) + side);
      cell.team.template for_each_line<P, P>([&](int u, int v) {
        const Line line = read_line<axis>(neighbors, u, v);
        const Value end = line[side == 0 ? P - 1 : 0];
        Value derivative = outward_[0] * end;
        SUMAC_UNROLL
        for (int i = 1; i < P; ++i) derivative += outward_[i] * line[side == 0 ? P - 1 - i : i];
        traces[side](u, v) = {end, derivative};
      });
    }
  }

  /// On a GPU, what is located for the next batch is never used, and so never loaded.
  template <class Entry>
  SUMAC_FUNCTION Cells<Entry> locate(Entry* vector, std::size_t batch, int face) const {
    const LocalIndex* nodes = first_nodes_ + (batch * (itself + 1) + face) * width;
    Cells<Entry> cells;
    SUMAC_UNROLL
    for (int lane = 0; lane < width; ++lane)
      cells[lane] = vector + std::size_t{load_constant(nodes + lane)} * n_components;
    return cells;
  }

  /// Where a cell stores entry i of a line, which is numbered as in a `Tile`.
  template <Axis axis>
  static SUMAC_FUNCTION std::size_t entry(int u, int v, int i) {
    constexpr std::size_t stride = power(P, direction<dim>(axis));
    const std::size_t first = axis == axis_a   ? lexicographic<dim, P>(0, v, u)
                              : axis == axis_b ? lexicographic<dim, P>(v, 0, u)
                                               : lexicographic<dim, P>(u, v, 0);
    return (first + i * stride) * n_components;
  }

  template <Axis axis>
  static SUMAC_FUNCTION Line read_line(const Cells<const Number>& cells, int u, int v) {
    Line line;
    SUMAC_UNROLL
    for (int i = 0; i < P; ++i)
      line[i] = Value::generate(
          [&](int lane) { return load_constant(cells[lane] + entry<axis>(u, v, i)); });
    return line;
  }

  SUMAC_FUNCTION void write_line(Line line, const Cells<Number>& cells, int n_lanes, int u,
                                 int v) const {
    if (n_lanes == 0) return;
    // Spare lanes repeat the last cell. They load what it loads, and so store what it stores.
    if (!overwrites_) {
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i)
        line[i] += Value::generate([&](int lane) { return cells[lane][entry<axis_c>(u, v, i)]; });
    }
    SUMAC_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i) cells[lane][entry<axis_c>(u, v, i)] = line[i][lane];
    }
  }

  /// Over a sweep, a CPU asks for all of these cells.
  template <class Entry>
  static SUMAC_FUNCTION void fetch_ahead([[maybe_unused]] const Cells<Entry>& cells,
                                         [[maybe_unused]] int u, [[maybe_unused]] int v) {
    if constexpr (!on_gpu) {
      SUMAC_UNROLL
      for (int lane = 0; lane < width; ++lane)
        for (std::size_t i = 0; i < P * n_components * sizeof(Entry); i += cache_line_bytes)
          prefetch_line(address_of(cells[lane] + entry<axis_c>(u, v, 0)) + i);
    }
  }

  static constexpr double unit_penalty_ = unit_penalty(Element::degree);

  LineMatrix<Value, P, P> mass_;
  LineMatrix<Value, 2, P> end_derivatives_;
  LineMatrix<Value, P, P + 4> line_operator_;
  /// The weights of the nodes in the outward derivative, from that end on.
  Value outward_[P];
  const LocalIndex* first_nodes_ = nullptr;
  const Value* weights_ = nullptr;
  Number k_ = 0;
  bool overwrites_ = false;
};

}  // namespace sumac::detail
