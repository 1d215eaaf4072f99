#pragma once

#include "sumac/operators/detail/regular_faces.h"

namespace sumac::detail {

/// Moves one component between a vector and a batch of discontinuous cells, and reads their
/// neighbors. Lines are numbered as in a `Tile`.
template <class Batch>
class NeighborAccess {
  using Element = typename Batch::Element;
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int P = Element::n_nodes_1d;
  static constexpr int n_components = Element::n_components;
  static constexpr int width = Value::width;

 public:
  using Line = Tensor<Value, P>;
  /// The first entry of a cell in each lane.
  template <class Entry>
  using Cells = Tensor<Entry*, width>;
  /// A face number that stands for the cell itself.
  static constexpr int itself = 2 * dim;

  SUMAC_FUNCTION NeighborAccess(const Batch& cell, const LocalIndex* first_nodes)
      : cell_(cell), first_nodes_(first_nodes + cell.batch * (itself + 1) * width) {}

  SUMAC_FUNCTION void gather(const Number* vector, typename Batch::Team::OwnLines& lines) const {
    const auto cells = locate(vector, itself);
    cell_.team.template for_each_line<P, P>(
        [&](int u, int v) { lines.store(u, v, read_line<axis_c>(cells, u, v)); });
  }

  /// Calls `take(side, u, v, value, outward derivative)` with the ends of the neighbors' lines.
  template <Axis axis, class Take>
  SUMAC_FUNCTION void read_traces(const Number* vector, const Line& outward,
                                  const Take& take) const {
    SUMAC_UNROLL
    for (int side = 0; side < 2; ++side) {
      const auto neighbors = locate(vector, 2 * direction<dim>(axis) + side);
      cell_.team.template for_each_line<P, P>([&](int u, int v) {
        const Line line = read_line<axis>(neighbors, u, v);
        const Value end = line[side == 0 ? P - 1 : 0];
        Value derivative = outward[0] * end;
        SUMAC_UNROLL
        for (int i = 1; i < P; ++i) derivative += outward[i] * line[side == 0 ? P - 1 - i : i];
        take(side, u, v, end, derivative);
      });
    }
  }

  /// Adds `line_at(u, v)` to each line along c, or overwrites that.
  template <class LineAt>
  SUMAC_FUNCTION void scatter(Number* vector, bool overwrites, const LineAt& line_at) const {
    const auto cells = locate(vector, itself);
    cell_.team.template for_each_line<P, P>([&](int u, int v) {
      Line line = line_at(u, v);
      if (on_gpu && cell_.n_lanes == 0) return;
      if (!overwrites) {
        SUMAC_UNROLL
        for (int i = 0; i < P; ++i)
          line[i] += Value::generate([&](int lane) { return cells[lane][entry<axis_c>(u, v, i)]; });
      }
      // Spare lanes have the last cell too, so its own lane stores last.
      SUMAC_UNROLL
      for (int lane = width - 1; lane >= 0; --lane) {
        SUMAC_UNROLL
        for (int i = 0; i < P; ++i) cells[lane][entry<axis_c>(u, v, i)] = line[i][lane];
      }
    });
  }

  /// The cells behind a face of the next batch, for `fetch`.
  SUMAC_FUNCTION Cells<const Number> next([[maybe_unused]] const Number* vector,
                                          [[maybe_unused]] int face) const {
    if constexpr (on_gpu)
      return {};
    else
      return locate(vector, itself + 1 + face);
  }

  /// On a CPU, prefetches line (u, v) of `cells`. A whole sweep thus fetches all their entries.
  static SUMAC_FUNCTION void fetch([[maybe_unused]] const Cells<const Number>& cells,
                                   [[maybe_unused]] int u, [[maybe_unused]] int v) {
    if constexpr (!on_gpu) {
      SUMAC_UNROLL
      for (int lane = 0; lane < width; ++lane)
        for (std::size_t i = 0; i < P * n_components * sizeof(Number); i += cache_line_bytes)
          prefetch_line(address_of(cells[lane]) + entry<axis_c>(u, v, 0) * sizeof(Number) + i);
    }
  }

 private:
  template <class Entry>
  SUMAC_FUNCTION Cells<Entry> locate(Entry* vector, int face) const {
    Cells<Entry> cells;
    SUMAC_UNROLL
    for (int lane = 0; lane < width; ++lane)
      cells[lane] =
          vector + std::size_t{load_constant(first_nodes_ + face * width + lane)} * n_components;
    return cells;
  }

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

  const Batch& cell_;
  const LocalIndex* first_nodes_;
};

/// The weights of the nodes of a line in its outward derivative, from that end on.
template <class Number, int P>
Tensor<Simd<Number>, P> outward_weights() {
  const auto ends = line_ends(gauss_lobatto_rule(P).points);
  Tensor<Simd<Number>, P> weights;
  for (int i = 0; i < P; ++i) weights[i] = ends[i];
  return weights;
}

/// What changes between the launches of a kernel that does regular faces.
template <class Number>
struct PenaltyLaunch {
  FacesOfCells<Number> faces;
  Number k;
  /// See `unit_penalty`.
  Number penalty;
  /// Whether the kernel overwrites its cells in `dst`, which then need not be zeroed first.
  bool overwrites;
};

}  // namespace sumac::detail
