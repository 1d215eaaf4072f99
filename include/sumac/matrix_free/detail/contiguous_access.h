#pragma once

// The DoFs of a discontinuous cell are consecutive, so kernels reach them without index lists. No
// two cells share a DoF, so a GPU adds without atomics.

#include "sumac/matrix_free/detail/vector_handle.h"

namespace sumac::detail {

/// Moves values between a vector and the `OwnLines` of a batch of discontinuous cells.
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
  /// A CPU meanwhile prefetches the cells that follow in the vector, which are mostly the next
  /// batch's.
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

/// Zeroes the discontinuous cells of a batch, if `dst.fresh` asks for that.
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

}  // namespace sumac::detail
