#pragma once

// Products of tall blocks, for memory that BLAS cannot reach. Neighbouring threads take
// neighbouring rows, and each keeps a tile of the result in registers. All matrices are stored
// column by column without gaps.

#include <algorithm>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

SUMAC_FUNCTION double conjugate(double x) { return x; }
SUMAC_FUNCTION Kokkos::complex<double> conjugate(const Kokkos::complex<double>& x) {
  return {x.real(), -x.imag()};
}

template <class Entry>
struct TallBlock {
  Entry* entries;
  std::size_t n_rows;
  std::size_t n_columns;

  /// A tile may reach past the last column, and reads zeros there.
  SUMAC_FUNCTION Entry padded(std::size_t i, std::size_t j) const {
    return j < n_columns ? entries[i + n_rows * j] : Entry(0.0);
  }
};

/// Each lane sums x^H y over every `n_lanes`-th row, with one thread for each tile.
template <class Entry>
struct PartialGrams {
  static constexpr std::size_t tile = 4;

  TallBlock<Entry> x;
  TallBlock<Entry> y;
  std::size_t n_lanes;
  Entry* partial;

  SUMAC_FUNCTION void operator()(std::size_t thread) const {
    const std::size_t lane = thread % n_lanes;
    const std::size_t n_tiles_down = (x.n_columns + tile - 1) / tile;
    const std::size_t top = thread / n_lanes % n_tiles_down * tile;
    const std::size_t left = thread / n_lanes / n_tiles_down * tile;
    Entry sums[tile * tile] = {};
    for (std::size_t row = lane; row < x.n_rows; row += n_lanes) {
      SUMAC_UNROLL
      for (std::size_t k = 0; k < tile * tile; ++k)
        sums[k] += conjugate(x.padded(row, top + k % tile)) * y.padded(row, left + k / tile);
    }
    SUMAC_UNROLL
    for (std::size_t k = 0; k < tile * tile; ++k) {
      const std::size_t i = top + k % tile;
      const std::size_t j = left + k / tile;
      if (i < x.n_columns && j < y.n_columns)
        partial[i + x.n_columns * (j + y.n_columns * lane)] = sums[k];
    }
  }
};

/// x^H y on this rank, summed in a fixed order.
template <class Entry>
DeviceArray<Entry> gram_on_device(const TallBlock<Entry>& x, const TallBlock<Entry>& y) {
  constexpr std::size_t tile = PartialGrams<Entry>::tile;
  constexpr std::size_t warp = 32;
  constexpr std::size_t warps_to_fill_a_gpu = 4096;
  constexpr std::size_t most_warps_per_tile = 256;  // One thread adds up all lanes of an entry.
  const std::size_t size = x.n_columns * y.n_columns;
  auto gram = allocate<Entry>("Gram matrix", size);
  if (size == 0) return gram;

  const std::size_t n_tiles =
      divide_rounding_up(x.n_columns, tile) * divide_rounding_up(y.n_columns, tile);
  const std::size_t n_lanes = warp * std::min({divide_rounding_up(warps_to_fill_a_gpu, n_tiles),
                                               1 + x.n_rows / (warp * warp), most_warps_per_tile});
  const auto partial = allocate<Entry>("partial Gram matrices", size * n_lanes);
  Entry* terms = partial.data();
  Entry* sums = gram.data();
  Kokkos::parallel_for("partial Gram matrices", range(n_tiles * n_lanes),
                       PartialGrams<Entry>{x, y, n_lanes, terms});
  Kokkos::parallel_for(
      "Gram matrix", range(size), KOKKOS_LAMBDA(std::size_t k) {
        Entry sum(0.0);
        for (std::size_t lane = 0; lane < n_lanes; ++lane) sum += terms[k + size * lane];
        sums[k] = sum;
      });
  ExecutionSpace().fence();  // `partial` must live until here.
  return gram;
}

/// y = factor x a, or y += factor x a. A thread takes a tile of one row of y.
template <class Entry>
struct BlockProduct {
  static constexpr std::size_t tile = 8;

  TallBlock<Entry> y;
  Entry factor;
  TallBlock<Entry> x;
  TallBlock<Entry> a;
  bool adds;

  /// Waits for the device, so that `a` may be freed.
  void run() const {
    const std::size_t n_threads = y.n_rows * divide_rounding_up(y.n_columns, tile);
    if (n_threads > 0) Kokkos::parallel_for("block product", range(n_threads), *this);
    ExecutionSpace().fence();
  }

  SUMAC_FUNCTION void operator()(std::size_t thread) const {
    const std::size_t row = thread % y.n_rows;
    const std::size_t left = thread / y.n_rows * tile;
    Entry sums[tile] = {};
    for (std::size_t k = 0; k < x.n_columns; ++k) {
      const Entry entry = x.entries[row + x.n_rows * k];
      SUMAC_UNROLL
      for (std::size_t j = 0; j < tile; ++j) sums[j] += entry * a.padded(k, left + j);
    }
    SUMAC_UNROLL
    for (std::size_t j = 0; j < tile; ++j) {
      if (left + j >= y.n_columns) continue;
      Entry& target = y.entries[row + y.n_rows * (left + j)];
      target = adds ? target + factor * sums[j] : factor * sums[j];
    }
  }
};

}  // namespace sumac::detail
