#pragma once

#include <cstdint>

#include "sumac/base/detail/device.h"

namespace sumac::detail {

/// Prefetches what kernels read at the points. A GPU fetches a cell's values while it evaluates the
/// field. A CPU fetches the next batch's in about `n_steps` steps, so that memory is busy while it
/// computes.
template <class Value, int n_points, int n_steps>
class Prefetcher {
 public:
  /// This batch reads `count` values from `begin`, and the next batch those that follow.
  SUMAC_FUNCTION void start(const Value* begin, int count, [[maybe_unused]] unsigned thread) {
    if constexpr (on_gpu) {
      if (thread == 0) prefetch_block(begin, count * sizeof(Value));
    } else {
      next_ = address_of(begin + count);
      gap_ = count * sizeof(Value) / n_streams;
      stride_ = gap_ / (n_steps * requests_per_step);
    }
  }

  SUMAC_FUNCTION void step() {
    if (stride_ == 0) return;
    for (int i = 0; i < requests_per_step; ++i, next_ += stride_)
      for (int stream = 0; stream < n_streams; ++stream) prefetch_line(next_ + stream * gap_);
  }

 private:
  /// One core gets more memory bandwidth if it reads in several places at once.
  static constexpr int n_streams = 2;
  /// The cache lines that one step requests in each stream. All steps together cover 9 values at
  /// each point.
  static constexpr int requests_per_step =
      1 + 9 * n_points * sizeof(Value) / (cache_line_bytes * n_streams * n_steps);

  std::uintptr_t next_ = 0;
  std::uintptr_t stride_ = 0;
  /// The bytes from one stream to the next.
  std::uintptr_t gap_ = 0;
};

}  // namespace sumac::detail
