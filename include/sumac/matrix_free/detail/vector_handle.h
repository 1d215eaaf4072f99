#pragma once

#include "sumac/matrix_free/color.h"
#include "sumac/matrix_free/detail/team.h"

namespace sumac::detail {

/// Where the nodes of a color's cells are in a vector. Each handle has its own, so that the same
/// compiled kernel can also run on cell-local columns.
struct NodeMap {
  const LocalIndex* nodes;
  const std::uint8_t* constraint_mask;
  const std::uint8_t* is_dirichlet;
  /// The batch that `nodes` and `constraint_mask` start with.
  std::uint32_t first_batch;
  /// The scratch holds each constrained node twice: with the Dirichlet values taken as zero, and
  /// `n_scratch_nodes` later as they are.
  LocalIndex first_scratch_node;
  LocalIndex n_scratch_nodes;
};

/// A vector that a kernel reads.
template <class Number>
struct Source {
  const Number* values;
  NodeMap map;
  /// Makes `read_dof_values` read as `read_dof_values_plain` does.
  bool plain;
};

/// A vector that a kernel adds to.
template <class Number>
struct Target {
  Number* values;
  NodeMap map;
};

/// Moves values between a vector and the own lines of a batch with P nodes per direction.
template <class Team, int P, int n_components>
class NodeAccess {
  using Value = typename Team::Value;
  using OwnLines = typename Team::OwnLines;
  static constexpr int dim = Team::dim;
  static constexpr int width = Value::width;
  static constexpr int n_nodes = power(P, dim);

 public:
  SUMAC_FUNCTION NodeAccess(const Team& team, const NodeMap& map, std::size_t batch)
      : team_(team), map_(map), first_lane_((batch - map.first_batch) * width) {}

  template <class Number>
  SUMAC_FUNCTION void gather(const Number* vector, bool plain, OwnLines* components) const {
    const auto gather_with = [&](const auto& read) {
      for_each_node(vector, [&](const LocalIndex* nodes, std::size_t own) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c)
          components[c].entries[own] =
              Value::generate([&](int lane) { return read(load_constant(nodes + lane), c); });
      });
    };
    if (is_unconstrained()) {
      gather_with([&](LocalIndex node, int c) { return vector[dof(node, c)]; });
    } else {
      const LocalIndex scratch_shift = plain ? map_.n_scratch_nodes : 0;
      gather_with([&](LocalIndex flagged, int c) {
        LocalIndex node = flagged & ~dirichlet_bit;
        if (node >= map_.first_scratch_node) node += scratch_shift;
        const Number value = load_constant(vector + dof(node, c));
        return !plain && is_dirichlet(flagged, c) ? Number(0) : value;
      });
    }
  }

  template <class Number>
  SUMAC_FUNCTION void scatter_add(const OwnLines* components, int n_lanes, Number* vector) const {
    const auto scatter_with = [&](const auto& add) {
      for_each_node(vector, [&](const LocalIndex* nodes, std::size_t own) {
        SUMAC_UNROLL
        for (int lane = 0; lane < width; ++lane) {
          const LocalIndex node = load_constant(nodes + lane);
          SUMAC_UNROLL
          for (int c = 0; c < n_components; ++c)
            add(lane, node, c, components[c].entries[own][lane]);
        }
      });
    };
    if (n_lanes == width && is_unconstrained())
      scatter_with([&](int, LocalIndex node, int c, Number x) { vector[dof(node, c)] += x; });
    else
      scatter_with([&](int lane, LocalIndex flagged, int c, Number x) {
        if (lane >= n_lanes || is_dirichlet(flagged, c)) return;
        const LocalIndex node = n_components == 1 ? flagged : flagged & ~dirichlet_bit;
        if constexpr (on_gpu)
          atomic_add(vector + dof(node, c), x);
        else
          vector[dof(node, c)] += x;
      });
  }

 private:
  static SUMAC_FUNCTION std::size_t dof(LocalIndex node, int component) {
    return std::size_t{node} * n_components + component;
  }

  SUMAC_FUNCTION bool is_dirichlet(LocalIndex flagged, int component) const {
    if ((flagged & dirichlet_bit) == 0) return false;
    return n_components == 1 || map_.is_dirichlet[dof(flagged & ~dirichlet_bit, component)] != 0;
  }

  /// A GPU has time to spare for a look at each index, and none to wait for the mask.
  SUMAC_FUNCTION bool is_unconstrained() const {
    if constexpr (on_gpu) return false;
    unsigned mask = 0;
    for (int lane = 0; lane < width; ++lane) mask |= map_.constraint_mask[first_lane_ + lane];
    return mask == 0;
  }

  /// Nodes are numbered as cells first touch them, so the new ones of the next batch follow the
  /// interior of this batch's last cell. A CPU asks for them now, a few with each line.
  template <class Number, class Visit>
  SUMAC_FUNCTION void for_each_node([[maybe_unused]] const Number* vector,
                                    const Visit& visit) const {
    const LocalIndex* nodes = map_.nodes + first_lane_ * n_nodes;
    constexpr int n_lines = n_nodes / P;
    constexpr std::size_t new_bytes = width * power(P - 1, dim) * n_components * sizeof(Number);
    [[maybe_unused]] constexpr int n_requests =
        (new_bytes / n_lines + cache_line_bytes - 1) / cache_line_bytes;
    [[maybe_unused]] std::uintptr_t ahead = 0;
    if constexpr (!on_gpu) {
      constexpr int inner = P > 2 ? P - 2 : 1;
      const std::size_t last =
          lexicographic<dim, P>(dim > 1 ? inner : 0, dim > 2 ? inner : 0, inner);
      ahead = reinterpret_cast<std::uintptr_t>(
          vector + dof(nodes[last * width + width - 1] & ~dirichlet_bit, 0));
    }
    team_.template for_each_line<P, P>([&](int a, int b) {
      if constexpr (!on_gpu)
        for (int i = 0; i < n_requests; ++i)
          prefetch_line(ahead += new_bytes / (n_lines * n_requests) + 1);
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < P; ++c)
        visit(nodes + lexicographic<dim, P>(a, b, c) * width, OwnLines::index(a, b, c));
    });
  }

  const Team& team_;
  const NodeMap& map_;
  std::size_t first_lane_;
};

}  // namespace sumac::detail
