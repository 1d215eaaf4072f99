#pragma once

#include "sumac/matrix_free/color.h"
#include "sumac/matrix_free/detail/lazy_zeroing.h"
#include "sumac/matrix_free/detail/rolled_loops.h"
#include "sumac/matrix_free/element.h"

namespace sumac::detail {

/// Where the nodes of a color's cells are in a vector. Each handle has its own, so that the same
/// compiled kernel can also run on `LocalVectors`, which yields cell matrices.
struct NodeMap {
  const LocalIndex* nodes;
  const std::uint8_t* constraint_mask;
  const std::uint8_t* is_dirichlet;
  /// The batch that `nodes` and `constraint_mask` start with.
  std::uint32_t first_batch;
  /// Each hanging or periodic node has two stand-ins: one with the Dirichlet values taken as zero,
  /// and `n_stand_in_nodes` later one with those values as they are.
  LocalIndex first_stand_in_node;
  LocalIndex n_stand_in_nodes;
  /// See `CacheHints`. Null if there is nothing to prefetch.
  const LocalIndex* cold_lines = nullptr;
  const LocalIndex* cold_starts = nullptr;
  /// The number of nodes that a face lists, which may be all of its cell's.
  int nodes_per_face = 0;

  /// The first node of a discontinuous cell. `cell` counts from the start of the color.
  SUMAC_FUNCTION LocalIndex first_node(std::size_t cell, int width) const {
    return load_constant(nodes + (cell - std::size_t{first_batch} * width));
  }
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
  /// The entries to zero before the kernel is called for a batch.
  FreshRuns fresh = {};
};

/// A vector of a mixed space has a handle for each field.
template <class Number, int n_fields>
using Sources = Tensor<Source<Number>, n_fields>;

template <class Number, int n_fields>
using Targets = Tensor<Target<Number>, n_fields>;

/// Moves values between a vector and the `OwnLines` of a batch, by a list of nodes.
template <class Team, class Element,
          bool is_contiguous = Element::is_discontinuous&& Team::dim == Element::dim>
class NodeAccess {
  using Value = typename Team::Value;
  using OwnLines = typename Team::OwnLines;
  static constexpr int dim = Team::dim;
  static constexpr int width = Value::width;
  static constexpr int n_components = Element::n_components;
  static constexpr int n_nodes = ReferenceCell{Element::family, dim}.n_nodes(Element::degree);
  static constexpr std::size_t pack_bytes = width * sizeof(LocalIndex);
  using NodeValues = Tensor<Value, n_components>;

 public:
  SUMAC_FUNCTION NodeAccess(const Team& team, const NodeMap& map, std::size_t batch)
      : team_(team), map_(map), first_lane_((batch - map.first_batch) * width) {}

  template <class Number>
  SUMAC_FUNCTION void gather(const Number* vector, bool plain, OwnLines* components) const {
    if (is_unconstrained())
      return for_each_node(vector, [&](const LocalIndex* nodes, std::size_t own) {
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c) components[c].entries[own] = load(vector, nodes, c);
      });

    for_each_node(vector, [&](const LocalIndex* flagged, std::size_t own) {
      const NodeValues node = read_flagged(vector, plain, flagged);
      SUMAC_UNROLL
      for (int c = 0; c < n_components; ++c) components[c].entries[own] = node[c];
    });
  }

  template <class Number>
  SUMAC_FUNCTION void scatter_add(const OwnLines* components, int n_lanes, Number* vector) const {
    if (n_lanes == width && is_unconstrained())
      return for_each_node(vector, [&](const LocalIndex* nodes, std::size_t own) {
        SUMAC_UNROLL
        for (int lane = 0; lane < width; ++lane) {
          SUMAC_UNROLL
          for (int c = 0; c < n_components; ++c)
            vector[dof(nodes[lane], c)] += components[c].entries[own][lane];
        }
      });

    for_each_node(vector, [&](const LocalIndex* flagged, std::size_t own) {
      NodeValues node;
      SUMAC_UNROLL
      for (int c = 0; c < n_components; ++c) node[c] = components[c].entries[own];
      add_flagged(node, n_lanes, vector, flagged);
    });
  }

  // These two gather and scatter a single node of the list.
  template <class Number>
  SUMAC_FUNCTION NodeValues read(const Number* vector, bool plain, int node) const {
    return read_flagged(vector, plain, list() + node * width);
  }
  template <class Number>
  SUMAC_FUNCTION void add(const NodeValues& values, int n_lanes, Number* vector, int node) const {
    add_flagged(values, n_lanes, vector, list() + node * width);
  }

 private:
  SUMAC_FUNCTION const LocalIndex* list() const {
    return map_.nodes + first_lane_ * (dim == Element::dim ? n_nodes : map_.nodes_per_face);
  }

  template <class Number>
  SUMAC_FUNCTION NodeValues read_flagged(const Number* vector, bool plain,
                                         const LocalIndex* flagged) const {
    const LocalIndex stand_in_shift =
        plain && !Element::is_discontinuous ? map_.n_stand_in_nodes : 0;
    LocalIndex nodes[width];
    for (int lane = 0; lane < width; ++lane) {
      const LocalIndex node = PackedNode{load_constant(flagged + lane)}.index();
      nodes[lane] = node + (node >= map_.first_stand_in_node ? stand_in_shift : 0);
    }
    NodeValues result;
    SUMAC_UNROLL
    for (int c = 0; c < n_components; ++c) {
      const Value value = load(vector, nodes, c);
      result[c] = plain ? value : select(is_dirichlet(flagged, c), 0, value);
    }
    return result;
  }

  template <class Number>
  SUMAC_FUNCTION void add_flagged(const NodeValues& values, int n_lanes, Number* vector,
                                  const LocalIndex* flagged) const {
    const auto is_spare = Value::generate([](int lane) { return lane; }) >= n_lanes;
    SUMAC_UNROLL
    for (int c = 0; c < n_components; ++c) {
      const auto skips = is_spare || is_dirichlet(flagged, c);
      const auto entry = [&](int lane) {
        return vector + dof(PackedNode{load_constant(flagged + lane)}.index(), c);
      };
      if constexpr (on_gpu && Element::is_discontinuous) {
        if (!skips.lanes) *entry(0) += values[c][0];
      } else if constexpr (on_gpu) {
        if (!skips.lanes) atomic_add(entry(0), values[c][0]);
      } else {
        // Adding a zero costs less than a branch for each lane.
        const Value kept = select(skips, 0, values[c]);
        SUMAC_UNROLL
        for (int lane = 0; lane < width; ++lane) *entry(lane) += kept[lane];
      }
    }
  }

  static SUMAC_FUNCTION std::size_t dof(LocalIndex node, int component) {
    return std::size_t{node} * n_components + component;
  }

  template <class Number>
  static SUMAC_FUNCTION Value load(const Number* vector, const LocalIndex* nodes, int component) {
    return Value::generate(
        [&](int lane) { return load_constant(vector + dof(nodes[lane], component)); });
  }

  /// The flag is the sign bit, so a scalar field tests all lanes with two instructions.
  SUMAC_FUNCTION auto is_dirichlet(const LocalIndex* flagged, int component) const {
    const auto negative_if_so = [&](int lane) {
      const auto node =
          Element::is_discontinuous ? 0 : static_cast<std::int32_t>(load_constant(flagged + lane));
      if (n_components == 1 || node >= 0) return node;
      return map_.is_dirichlet[dof(PackedNode{LocalIndex(node)}.index(), component)] != 0 ? node
                                                                                          : 0;
    };
    return Value::generate(negative_if_so) < 0;
  }

  /// On a GPU, testing each index is cheaper than loading the cell's constraint mask.
  SUMAC_FUNCTION bool is_unconstrained() const {
    if constexpr (on_gpu) return false;
    unsigned mask = 0;
    for (int lane = 0; lane < width; ++lane) mask |= map_.constraint_mask[first_lane_ + lane];
    return mask == 0;
  }

  /// A CPU meanwhile prefetches what the next batch will miss, a little with each line: its entries
  /// of `vector` and, during a scatter, its indices.
  template <class Entry, class Visit>
  SUMAC_FUNCTION void for_each_node(Entry* vector, const Visit& visit) const {
    const LocalIndex* nodes = list();
    // The nodes come in runs: the lines of a hypercube, or a simplex's one by one.
    constexpr int run = is_simplex<Element> ? 1 : Element::degree + 1;
    // A batch misses the cache lines of its new nodes, and up to a third as many again.
    constexpr int cells_per_cube = ReferenceCell{Element::family, dim}.n_per_cube();
    constexpr std::size_t new_bytes =
        width * power(Element::degree, dim) * n_components * sizeof(Entry) / cells_per_cube;
    constexpr int n_requests = 1 + 4 * new_bytes / (3 * cache_line_bytes * n_nodes / run);
    const LocalIndex* cold = nullptr;
    const LocalIndex* cold_end = nullptr;
    if (!on_gpu && map_.cold_starts != nullptr) {
      cold = map_.cold_lines + map_.cold_starts[first_lane_ / width + 1];
      cold_end = map_.cold_lines + map_.cold_starts[first_lane_ / width + 2];
    }
    const auto fetch_ahead = [&]([[maybe_unused]] std::size_t first_node) {
      for (int i = 0; i < n_requests && cold != cold_end; ++i)
        prefetch_line(address_of(vector) + *cold++ * cache_line_bytes);
      if constexpr (!on_gpu && !std::is_const_v<Entry>)
        for (std::size_t i = 0; i < run * pack_bytes; i += cache_line_bytes)
          prefetch_line(address_of(nodes + n_nodes * width) + first_node * pack_bytes + i);
    };
    if constexpr (is_simplex<Element>)
      team_.template for_each<n_nodes>([&](int node, std::size_t own) {
        fetch_ahead(node);
        visit(nodes + node * width, own);
      });
    else
      for_each_line<Element, run>(team_, [&](int a, int b) {
        const int length = line_length<Element, run>();
        fetch_ahead(lexicographic<dim, run>(a, b, 0));
        SUMAC_UNROLL_ON_GPU
        for (int c = 0; c < length; ++c)
          visit(nodes + lexicographic<dim, run>(a, b, c) * width, OwnLines::index(a, b, c));
      });
  }

  const Team& team_;
  const NodeMap& map_;
  std::size_t first_lane_;
};

}  // namespace sumac::detail
