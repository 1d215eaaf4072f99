#pragma once

#include <algorithm>

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// A source and a target in which each cell of some batches has entries of its own. A term that
/// runs on them applies its cell matrices, with no constraints and no sum over cells.
template <class Number>
class LocalVectors {
 public:
  static constexpr std::size_t width = Simd<Number>::width;

  /// A CPU wants the cells in its cache, and a GPU wants many.
  static std::size_t usual_bytes() {
    return on_gpu ? 256 << 20 : (64 << 10) * ExecutionSpace().concurrency();
  }

  /// The source and the target each take at most `bytes`, or one batch.
  explicit LocalVectors(const Domain<Number>& domain, std::size_t bytes = usual_bytes())
      : n_nodes_(domain.n_nodes()),
        n_components_(domain.space->n_components),
        nodes_per_entry_(domain.nodes_per_entry()) {
    const std::size_t entries_per_batch = width * n_nodes_ * n_components_;
    max_batches_ = std::clamp<std::size_t>(bytes / (entries_per_batch * sizeof(Number)), 1,
                                           std::max<std::size_t>(domain.n_batches(), 1));
    src_ = DeviceArray<Number>("local_src", max_batches_ * entries_per_batch);
    dst_ = DeviceArray<Number>("local_dst", src_.size());
    no_constraints_ = DeviceArray<std::uint8_t>("local_mask", max_batches_ * width);
    nodes_ =
        allocate<LocalIndex>("local_nodes", max_batches_ * width * n_nodes_ / nodes_per_entry_);
    Kokkos::parallel_for("number_local_nodes", range(nodes_.size()),
                         NumberNodes{layout(), nodes_.data()});
  }

  /// Calls `visit` with ranges of a color's batches that fit into the vectors.
  template <class Visit>
  void for_each_range(const Color<Number>& color, const Visit& visit) const {
    for_each_range(BatchRange{0, color.n_batches}, visit);
  }

  template <class Visit>
  void for_each_range(BatchRange batches, const Visit& visit) const {
    for (std::uint32_t begin = batches.begin; begin < batches.end; begin += max_batches_)
      visit(BatchRange{begin, std::min(begin + max_batches_, batches.end)});
  }

  /// Adds the cell matrices times `src()` to `dst()`.
  void apply(const Term<Number>& term, std::size_t color, BatchRange batches) const {
    term.run(color, batches, {src(), node_map(batches), false}, {dst(), node_map(batches)});
  }

  NodeMap node_map(BatchRange batches) const {
    return {
        nodes_.data(), no_constraints_.data(),    nullptr, batches.begin, dirichlet_bit, 0, nullptr,
        nullptr,       static_cast<int>(n_nodes_)};
  }

  std::size_t max_cells() const { return max_batches_ * width; }

  Number* src() const { return src_.data(); }
  Number* dst() const { return dst_.data(); }

  /// Where the cells of a range keep their DoFs, which count as node * n_components + component.
  struct Layout {
    std::size_t n_nodes;
    std::size_t n_components;

    /// See `DofMap`. If it is more than one, each cell or face has its nodes in a row.
    std::size_t nodes_per_entry = 1;

    SUMAC_FUNCTION std::size_t node(std::size_t cell, std::size_t i) const {
      if (nodes_per_entry > 1) return cell * n_nodes + i;
      return (cell / width * n_nodes + i) * width + cell % width;
    }
    SUMAC_FUNCTION std::size_t operator()(std::size_t cell, std::size_t dof) const {
      return node(cell, dof / n_components) * n_components + dof % n_components;
    }
  };
  Layout layout() const { return {n_nodes_, n_components_, nodes_per_entry_}; }

  struct NumberNodes {
    Layout layout;
    LocalIndex* nodes;

    SUMAC_FUNCTION void operator()(std::size_t i) const {
      const std::size_t n_entries = layout.n_nodes / layout.nodes_per_entry;
      nodes[i] = layout.node(i / width / n_entries * width + i % width,
                             i / width % n_entries * layout.nodes_per_entry);
    }
  };

 private:
  std::size_t n_nodes_;
  std::size_t n_components_;
  std::size_t nodes_per_entry_;
  std::uint32_t max_batches_;
  DeviceArray<Number> src_;
  DeviceArray<Number> dst_;
  DeviceArray<LocalIndex> nodes_;
  DeviceArray<std::uint8_t> no_constraints_;
};

}  // namespace sumac::detail
