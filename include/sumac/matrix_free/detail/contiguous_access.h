#pragma once

// The DoFs of a discontinuous cell lie in a row, so kernels reach them without index lists. No two
// cells share one, and no two faces that run at once, so a GPU adds without atomics.

#include "sumac/matrix_free/detail/vector_handle.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac::detail {

/// Moves values between a vector and the own lines of a batch of discontinuous cells.
template <class Team, class Element>
class NodeAccess<Team, Element, /*is_contiguous=*/true> {
  using Value = typename Team::Value;
  using OwnLines = typename Team::OwnLines;
  static constexpr int width = Value::width;
  static constexpr int n_components = Element::n_components;
  static constexpr int P = Element::n_nodes_1d;

 public:
  SUMAC_FUNCTION NodeAccess(const Team& team, const NodeMap& map, std::size_t batch) : team_(team) {
    for (int lane = 0; lane < width; ++lane)
      first_[lane] = std::size_t{map.first_node(batch * width + lane, width)} * n_components;
  }

  template <class Number>
  SUMAC_FUNCTION void gather(const Number* vector, bool /*plain*/, OwnLines* components) const {
    for_each_dof(vector, [&](std::size_t dof, int c, std::size_t own) {
      components[c].entries[own] =
          Value::generate([&](int lane) { return load_constant(vector + first_[lane] + dof); });
    });
  }

  template <class Number>
  SUMAC_FUNCTION void scatter_add(const OwnLines* components, int n_lanes, Number* vector) const {
    if (n_lanes == 0) return;
    const auto is_spare = Value::generate([](int lane) { return lane; }) >= n_lanes;
    for_each_dof(vector, [&](std::size_t dof, int c, std::size_t own) {
      const Value value = components[c].entries[own];
      const Value kept = on_gpu ? value : select(is_spare, 0, value);
      SUMAC_UNROLL
      for (int lane = 0; lane < width; ++lane) vector[first_[lane] + dof] += kept[lane];
    });
  }

 private:
  /// A CPU meanwhile asks for the cells behind these, which the next batch mostly has.
  template <class Entry, class Visit>
  SUMAC_FUNCTION void for_each_dof(Entry* vector, const Visit& visit) const {
    for_each_line<Element, P>(team_, [&](int a, int b) {
      if constexpr (!on_gpu) {
        constexpr std::size_t node_bytes = width * n_components * sizeof(Entry);
        const auto ahead =
            address_of(vector + first_[width - 1] + Element::n_nodes * n_components) +
            lexicographic<Team::dim, P>(a, b, 0) * node_bytes;
        for (std::size_t i = 0; i < P * node_bytes; i += cache_line_bytes) prefetch_line(ahead + i);
      }
      const int length = line_length<Element, P>();
      SUMAC_UNROLL_ON_GPU
      for (int i = 0; i < length; ++i) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c)
          visit(lexicographic<Team::dim, P>(a, b, i) * n_components + c, c,
                OwnLines::index(a, b, i));
      }
    });
  }

  const Team& team_;
  std::size_t first_[width];
};

/// Zeroes the discontinuous cells of a batch, if the target says so.
template <class Batch, class Number>
SUMAC_FUNCTION void zero_fresh_cells(const Batch& cell, const Target<Number>& dst) {
  constexpr int width = Simd<Number>::width;
  const int size = dst.fresh.dofs_per_cell;
  if (size == 0) return;
  for (int lane = 0; lane < cell.n_lanes; ++lane) {
    const std::size_t node = dst.map.first_node(cell.batch * width + lane, width);
    Number* dofs = dst.values + node * dst.fresh.n_components;
    for (int i = cell.team.thread(); i < size; i += Batch::Team::n_threads) dofs[i] = 0;
  }
  cell.team.barrier();
}

/// Moves values between a vector and one side of a batch of interior faces. Each lane walks through
/// its cell in the coordinates of its face, which takes care of the orientation. A slope is a
/// derivative along the reference coordinate that leads into the cell.
template <class Side>
class SideAccess {
  using Element = typename Side::Element;
  using Number = typename Element::Number;
  using Value = typename Side::Value;
  using OwnLines = typename Side::Team::OwnLines;
  static constexpr int face_dim = Element::dim - 1;
  static constexpr int width = Value::width;
  static constexpr int n_components = Element::n_components;
  static constexpr int P = Element::n_nodes_1d;

 public:
  SUMAC_FUNCTION SideAccess(const Side& side, const NodeMap& map) : side_(side) {
    const LocalIndex* nodes = map.nodes + ((side.batch - map.first_batch) * 2 + Side::side) * width;
    for (int lane = 0; lane < width; ++lane) {
      const NodeSteps steps = side.frame(lane).steps(Element::dim, P);
      first_[lane] = (std::ptrdiff_t{load_constant(nodes + lane)} + steps.first) * n_components;
      step_a_[lane] = steps.along[direction<2>(axis_a)] * n_components;
      step_c_[lane] = steps.along[direction<face_dim>(axis_c)] * n_components;
      inward_[lane] = steps.inward * n_components;
    }
  }

  SUMAC_FUNCTION void gather(const Source<Number>& src, OwnLines* values) const {
    for_each_node([&](int a, int i, std::size_t own) {
      SUMAC_UNROLL
      for (int c = 0; c < n_components; ++c) values[c].entries[own] = load(src, a, i, 0, c);
    });
  }

  /// `values` are those that `gather` has read.
  SUMAC_FUNCTION void gather_slopes(const Source<Number>& src, const OwnLines* values,
                                    OwnLines* slopes) const {
    const Tensor<Number, P> weights = end_slopes();
    for_each_node([&](int a, int i, std::size_t own) {
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < n_components; ++c) {
        Value sum = weights[0] * values[c].entries[own];
        SUMAC_UNROLL
        for (int k = 1; k < P; ++k) sum += weights[k] * load(src, a, i, k, c);
        slopes[c].entries[own] = sum;
      }
    });
  }

  /// `slopes` may be null.
  SUMAC_FUNCTION void scatter_add(const OwnLines* values, const OwnLines* slopes,
                                  const Target<Number>& dst) const {
    const Tensor<Number, P> weights = end_slopes();
    side_.team.barrier();  // A cell may be its own periodic neighbor.
    SUMAC_NO_UNROLL
    for (int lane = 0; lane < side_.n_lanes; ++lane) {
      const int own_lane = width == 1 ? 0 : lane;
      const std::ptrdiff_t inward = inward_[own_lane];
      for_each_node([&](int a, int i, std::size_t own) {
        Number* dofs = dst.values + offset(own_lane, a, i);
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c) {
          const Number value = values[c].entries[own][own_lane];
          if (slopes == nullptr) {
            dofs[c] += value;
            continue;
          }
          // Loading the whole line first lets a GPU wait for memory only once.
          const Number slope = slopes[c].entries[own][own_lane];
          Number line[P];
          SUMAC_UNROLL
          for (int k = 0; k < P; ++k) line[k] = dofs[k * inward + c] + weights[k] * slope;
          line[0] += value;
          SUMAC_UNROLL
          for (int k = 0; k < P; ++k) dofs[k * inward + c] = line[k];
        }
      });
    }
  }

 private:
  SUMAC_FUNCTION Tensor<Number, P> end_slopes() const {
    Tensor<Number, P> weights;
    SUMAC_UNROLL
    for (int k = 0; k < P; ++k) weights[k] = load_constant(side_.data.inward_slopes.data() + k);
    return weights;
  }

  SUMAC_FUNCTION std::ptrdiff_t offset(int lane, int a, int i) const {
    return first_[lane] + a * step_a_[lane] + i * step_c_[lane];
  }

  SUMAC_FUNCTION Value load(const Source<Number>& src, int a, int i, int layer, int c) const {
    return Value::generate([&](int lane) {
      return load_constant(src.values + offset(lane, a, i) + layer * inward_[lane] + c);
    });
  }

  template <class Visit>
  SUMAC_FUNCTION void for_each_node(const Visit& visit) const {
    side_.team.template for_each_line<P, P>([&](int a, int b) {
      SUMAC_UNROLL_ON_GPU
      for (int i = 0; i < P; ++i) visit(a, i, OwnLines::index(a, b, i));
    });
  }

  const Side& side_;
  std::ptrdiff_t first_[width];
  std::ptrdiff_t step_a_[width];
  std::ptrdiff_t step_c_[width];
  std::ptrdiff_t inward_[width];
};

}  // namespace sumac::detail
