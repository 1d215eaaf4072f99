#pragma once

#include "sumac/operators/detail/neighbor_access.h"

namespace sumac::detail {

/// With a uniform k, the interior penalty operator on a Cartesian cell is
///
///   L_a M M + M L_b M + M M L_c  =  M M M (M^-1 L_a + M^-1 L_b + M^-1 L_c),
///
/// where M is the 1D mass matrix, and L is the 1D operator with its face terms. The face terms need
/// only the value and the derivative at the end of each line of the two neighbors. That takes six
/// sweeps on the nodes, and never visits the points.
template <class Element>
class SeparablePenaltyKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int P = Element::n_nodes_1d;
  static constexpr int n_components = Element::n_components;

 public:
  using Batch = BatchBase<Element, dim, Team<Value, dim, P>>;
  static constexpr int n_tiles = 2;
  static constexpr double flops_per_point =
      n_components * dim *
      (6 * P + 10 + line_flops(2, P) + line_flops(P, P + 4) + line_flops(P, P)) / double{P};

  explicit SeparablePenaltyKernel(const PenaltyLineTables& tables)
      : mass_(tables.mass),
        end_derivatives_(tables.end_derivatives),
        line_operator_(tables.line_operator),
        outward_(outward_weights<Number, P>()) {}

  SUMAC_FUNCTION void operator()(const Batch& cell, const Number* src, Number* dst,
                                 const PenaltyLaunch<Number>& launch) const {
    SUMAC_NO_UNROLL
    for (int c = 0; c < n_components; ++c) apply(cell, src + c, dst + c, launch, c);
  }

 private:
  using Access = NeighborAccess<Batch>;
  using Line = Tensor<Value, P>;
  using OwnLines = typename Batch::Team::OwnLines;

  /// The values and derivatives at the cell's faces, of the lines of its two neighbors along an
  /// axis.
  struct Traces {
    static constexpr int n_lines = on_gpu ? 1 : power(P, dim - 1);
    static SUMAC_FUNCTION int index(int u, int v) { return on_gpu ? 0 : u + P * v; }

    Value values[2][n_lines];
    Value derivatives[2][n_lines];
  };

  /// The last sweep reads only a thread's own line, so no barrier need precede the next component.
  SUMAC_FUNCTION void apply(const Batch& cell, const Number* src, Number* dst,
                            const PenaltyLaunch<Number>& launch, int c) const {
    const auto& team = cell.team;
    const Access access(cell, launch.faces.first_nodes);
    OwnLines own;
    OwnLines spare;
    const auto values = team.tile(0, own);
    const auto sums = team.tile(1, spare);

    // All these loads come before the first barrier, so that a GPU waits for memory only once.
    Traces traces[3];
    access.gather(src, own);
    read_traces<axis_c>(access, src, traces[axis_c]);
    if constexpr (dim == 3) read_traces<axis_b>(access, src, traces[axis_b]);
    read_traces<axis_a>(access, src, traces[axis_a]);
    team.publish(own, values);

    sweep<axis_c>(cell, src, launch, c, traces[axis_c], values, sums);
    if constexpr (dim == 3) sweep<axis_b>(cell, src, launch, c, traces[axis_b], values, sums);
    sweep<axis_a>(cell, src, launch, c, traces[axis_a], values, sums);

    if constexpr (dim == 3) {
      const auto next = access.next(src, Access::itself);
      team.template for_each_line<P, P>([&](int u, int v) {
        Access::fetch(next, u, v);
        sums.template store<axis_b>(u, v, mass_ * sums.template load<axis_b, P>(u, v));
      });
      team.barrier();
    }
    const auto next = access.next(dst, Access::itself);
    access.scatter(dst, launch.overwrites, [&](int u, int v) {
      Access::fetch(next, u, v);
      return mass_ * sums.template load<axis_c, P>(u, v);
    });
  }

  template <Axis axis>
  SUMAC_FUNCTION void read_traces(const Access& access, const Number* src, Traces& traces) const {
    access.template read_traces<axis>(src, outward_,
                                      [&](int side, int u, int v, Value value, Value derivative) {
                                        traces.values[side][Traces::index(u, v)] = value;
                                        traces.derivatives[side][Traces::index(u, v)] = derivative;
                                      });
  }

  /// Adds M^-1 L u to the sums. Axis c starts them, and axis a, which comes last, applies its M
  /// too.
  template <Axis axis, class Tile>
  SUMAC_FUNCTION void sweep(const Batch& cell, const Number* src,
                            const PenaltyLaunch<Number>& launch, int c, const Traces& traces,
                            const Tile& values, const Tile& sums) const {
    constexpr int d = direction<dim>(axis);
    const Value inverse_length =
        PackReader<Number, 1, dim * dim>(cell.data.inv_jacobian, cell.batch)[d * (dim + 1)];
    const Value scale = launch.k * PackReader<Number, 1, 1>(cell.data.JxW, cell.batch)[0] *
                        inverse_length * inverse_length;
    Value own_weight[2];
    Value neighbor_weight[2];
    SUMAC_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Value* weights =
          launch.faces.weights + ((cell.batch * dim + d) * 2 + side) * (1 + n_components);
      neighbor_weight[side] = load_pack(weights);
      own_weight[side] = load_pack(weights + 1 + c);
    }

    const auto next = Access(cell, launch.faces.first_nodes).next(src, 2 * d + 1);
    cell.team.template for_each_line<P, P>([&](int u, int v) {
      Access::fetch(next, u, v);
      const Line line = values.template load<axis, P>(u, v);
      const auto derivatives = end_derivatives_ * line;
      Tensor<Value, P + 4> tested;
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i) tested[2 + i] = line[i];
      SUMAC_UNROLL
      for (int side = 0; side < 2; ++side) {
        const Value own = own_weight[side];
        const Value neighbor = neighbor_weight[side];
        const Value jump = line[side * (P - 1)] -
                           select(neighbor > 0, traces.values[side][Traces::index(u, v)], 0);
        tested[side == 0 ? 0 : P + 3] = -own * jump;
        tested[side == 0 ? 1 : P + 2] = launch.penalty * (own + neighbor) * jump -
                                        own * derivatives[side] +
                                        neighbor * traces.derivatives[side][Traces::index(u, v)];
      }

      const Line part = scale * (line_operator_ * tested);
      if constexpr (axis == axis_c)
        sums.template store<axis>(u, v, part);
      else if constexpr (axis == axis_b)
        sums.template store<axis>(u, v, sums.template load<axis, P>(u, v) + part);
      else
        sums.template store<axis>(u, v, mass_ * (sums.template load<axis, P>(u, v) + part));
    });
    cell.team.barrier();
  }

  LineMatrix<Value, P, P> mass_;
  LineMatrix<Value, 2, P> end_derivatives_;
  LineMatrix<Value, P, P + 4> line_operator_;
  Line outward_;
};

}  // namespace sumac::detail
