#pragma once

#include <type_traits>

#include "sumac/matrix_free/detail/prefetcher.h"

namespace sumac::detail {

/// The threads that work on one batch of simplices. A CPU thread loops over the points, and a GPU
/// has a thread for each, of which the first ones also hold the nodes. Without `spreads_points`,
/// a GPU thread has a cell to itself, as a CPU's lane does.
template <class Value_, int dim_, int n_points_, int n_components, bool spreads_points = true>
class SimplexTeam {
 public:
  using Value = Value_;
  static constexpr int dim = dim_;
  static constexpr int n_points = n_points_;
  static constexpr int n_threads = on_gpu && spreads_points ? n_points : 1;

  /// What one thread keeps of a quantity at the points, or at the nodes.
  struct OwnLines {
    static constexpr int size = n_points / n_threads;
    Value entries[size];
  };

  /// A cell has one tile in shared memory, which holds all values and gradients.
  static constexpr int tile_size = n_threads > 1 ? n_components*(dim + 1) * n_points : 0;
  static constexpr int tiles_for(int /*n_tiles*/) { return 1; }

  SimplexTeam() = default;
  SUMAC_FUNCTION SimplexTeam(unsigned thread, Value* tile, int /*tile_stride*/)
      : thread_(thread), tile_(tile) {}

  /// Calls `visit(i, own)` for the first `n` points or nodes, where `own` is the place of i in
  /// `OwnLines`.
  template <int n, class Visit>
  SUMAC_FUNCTION void for_each(const Visit& visit) const {
    static_assert(n <= n_points);
    if constexpr (n_threads > 1) {
      if (n == n_threads || thread_ < n) visit(thread_, 0);
    } else {
      SUMAC_UNROLL_ON_GPU
      for (int i = 0; i < n; ++i) visit(i, i);
    }
  }

  /// Calls `visit(first, own, size)` for blocks of up to `block` points or nodes, whose sums a CPU
  /// keeps in registers. `size` is a `std::integral_constant`.
  template <int n, int block, class Visit>
  SUMAC_FUNCTION void for_each_block(const Visit& visit) const {
    constexpr int size = n_threads > 1 ? 1 : block;  // NOLINT(bugprone-branch-clone)
    for_each<n / size>([&](int i, int own) {
      if constexpr (!on_gpu) prefetcher_.step();
      visit(i * size, own * size, std::integral_constant<int, size>());
    });
    if constexpr (n % size > 0)
      visit(n - n % size, n - n % size, std::integral_constant<int, n % size>());
  }

  SUMAC_FUNCTION unsigned thread() const { return thread_; }
  SUMAC_FUNCTION void barrier() const { team_barrier(); }
  SUMAC_FUNCTION Value* tile() const { return tile_; }

  SUMAC_FUNCTION void prefetch(const Value* begin, int count) const {
    prefetcher_.start(begin, count, thread_);
  }

  /// The flops of one cell's dense products so far, for the log.
  mutable unsigned flops = 0;

 private:
  int thread_ = 0;
  Value* tile_ = nullptr;
  mutable Prefetcher<Value, n_points, (n_points + 2) / 3> prefetcher_;
};

}  // namespace sumac::detail
