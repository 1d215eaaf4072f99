#pragma once

// The two loops that all vector kernels are made of. In both, the work on entry i may write entry
// i of any array, and must read no other entry of an array that is written.

#include <cstddef>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/index_map.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/base/tensor.h"

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define SUMAC_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define SUMAC_INDEPENDENT_ITERATIONS
#endif

namespace sumac::detail {

template <int n_sums>
using Sums = Tensor<double, n_sums>;

/// Names a loop for Kokkos and for the log.
struct LoopLabel {
  LoopLabel(const char* name, double flops_per_entry = 0)
      : name(name), flops_per_entry(flops_per_entry) {}

  const char* name;
  double flops_per_entry;
};

/// The consecutive entries that one CPU thread takes at a time.
inline constexpr std::size_t entries_per_block = 4096;

inline std::size_t divide_rounding_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

template <class Work>
struct BlockLoop {
  Work work;
  std::size_t count;

  SUMAC_FUNCTION void operator()(std::size_t block) const {
    const Work local = work;  // No store can alias a local copy, so its members stay in registers.
    const std::size_t begin = block * entries_per_block;
    const std::size_t end = begin + entries_per_block < count ? begin + entries_per_block : count;
    SUMAC_INDEPENDENT_ITERATIONS
    for (std::size_t i = begin; i < end; ++i) local(i);
  }
};

/// Deals entries to GPU threads. A thread's entries lie a warp apart, so that each access of a warp
/// is coalesced.
struct WarpChunks {
  static constexpr std::size_t warp = 32;
  std::size_t per_thread;

  std::size_t n_threads(std::size_t count) const {
    return divide_rounding_up(count, warp * per_thread) * warp;
  }
  SUMAC_FUNCTION std::size_t first(std::size_t thread) const {
    return thread / warp * warp * per_thread + thread % warp;
  }
};

/// An H100 starts only 200 threads in a nanosecond, and moves 3000 bytes in that time. So each
/// thread of a long loop takes several entries.
template <class Work>
struct ChunkLoop {
  Work work;
  std::size_t count;
  WarpChunks chunks{count < std::size_t{1} << 20 ? 1U : 4U};

  SUMAC_FUNCTION void operator()(std::size_t thread) const {
    std::size_t i = chunks.first(thread);
    for (unsigned step = 0; step < chunks.per_thread && i < count; ++step, i += WarpChunks::warp)
      work(i);
  }
};

/// Calls `work(i)` for each i below `count`, and does not wait for the device.
template <class Work>
void for_each_entry(LoopLabel label, std::size_t count, const Work& work) {
  const LogEvent event(label.name);
  log_kernel_flops(label.flops_per_entry * count);
  if (count == 0) return;
  if constexpr (on_gpu) {
    const ChunkLoop<Work> loop{work, count};
    Kokkos::parallel_for(label.name, range(loop.chunks.n_threads(count)), loop);
  } else {
    Kokkos::parallel_for(label.name, range(divide_rounding_up(count, entries_per_block)),
                         BlockLoop<Work>{work, count});
  }
}

/// The reduction on a CPU. It keeps many partial sums, which a compiler vectorizes, whereas it must
/// not reorder a single floating-point sum.
template <int n_sums, class Terms>
struct CpuSums {
  using value_type = double[];
  static constexpr std::size_t n_lanes = 32;

  Terms terms;
  std::size_t count;
  unsigned value_count = n_sums;

  std::size_t n_tasks() const { return divide_rounding_up(count, entries_per_block); }

  SUMAC_FUNCTION void operator()(std::size_t block, double* sums) const {
    const Terms local = terms;
    double partial[n_sums][n_lanes] = {};
    std::size_t i = block * entries_per_block;
    const std::size_t end = i + entries_per_block < count ? i + entries_per_block : count;
    for (; i + n_lanes <= end; i += n_lanes) {
      SUMAC_INDEPENDENT_ITERATIONS
      for (std::size_t lane = 0; lane < n_lanes; ++lane) {
        const Sums<n_sums> term = local(i + lane);
        SUMAC_UNROLL
        for (int k = 0; k < n_sums; ++k) partial[k][lane] += term[k];
      }
    }
    Sums<n_sums> rest{};
    for (; i < end; ++i) rest += local(i);
    for (std::size_t lane = 0; lane < n_lanes; ++lane)
      for (int k = 0; k < n_sums; ++k) rest[k] += partial[k][lane];
    for (int k = 0; k < n_sums; ++k) sums[k] += rest[k];
  }
};

/// The reduction on a GPU. Each thread sums a few entries in registers before it adds to `sums`,
/// which Kokkos keeps in shared memory.
template <int n_sums, class Terms>
struct GpuSums {
  using value_type = double[];
  static constexpr std::size_t warp = WarpChunks::warp;
  static constexpr std::size_t per_thread = 4;

  Terms terms;
  std::size_t count;
  unsigned value_count = n_sums;

  std::size_t n_tasks() const { return WarpChunks{per_thread}.n_threads(count); }

  SUMAC_FUNCTION void operator()(std::size_t thread, double* sums) const {
    const std::size_t first = WarpChunks{per_thread}.first(thread);
    Sums<n_sums> partial{};
    if (first + (per_thread - 1) * warp < count) {
      for (std::size_t step = 0; step < per_thread; ++step) partial += terms(first + step * warp);
    } else {
      for (std::size_t i = first; i < count; i += warp) partial += terms(i);
    }
    for (int k = 0; k < n_sums; ++k) sums[k] += partial[k];
  }
};

/// Writes the sum of `terms(i)`, a `Sums<n_sums>`, for i below `count` into a View. It does not
/// wait for the device if the View is in device memory.
template <int n_sums, class Terms, class View>
void sum_on_rank(const char* label, std::size_t count, const Terms& terms, const View& sums) {
  using Kernel = std::conditional_t<on_gpu, GpuSums<n_sums, Terms>, CpuSums<n_sums, Terms>>;
  const Kernel kernel{terms, count};
  Kokkos::parallel_reduce(label, range(kernel.n_tasks()), kernel, sums);
}

/// Sums `terms(i)`, a `Sums<n_sums>`, over the owned entries of all ranks, with one wait for the
/// device and one message. The order is fixed, so the result repeats bit for bit.
template <int n_sums, class Terms>
Sums<n_sums> sum_over_entries(LoopLabel label, const IndexMap& map, const Terms& terms) {
  const LogEvent event(label.name);
  log_kernel_flops(label.flops_per_entry * map.n_owned());
  Sums<n_sums> sums{};
  if (map.n_owned() > 0) {
    sum_on_rank<n_sums>(label.name, map.n_owned(), terms, HostSpan<double>(sums.entries, n_sums));
    ExecutionSpace().fence();
  }
  mpi::sum(map.communicator(), sums.entries, n_sums);
  return sums;
}

}  // namespace sumac::detail
