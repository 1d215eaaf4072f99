#pragma once

#include <algorithm>

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// How many batches a `PointBuffer` should hold, with `n_entries` at each point. On a CPU the
/// buffer stays in the cache, and on a GPU it has points for most of the threads.
template <class Number>
std::uint32_t batches_in_buffer(const Domain<Number>& domain, int n_entries) {
  const std::size_t bytes =
      on_gpu ? std::size_t{64} << 20 : std::size_t{256} * 1024 * ExecutionSpace().concurrency();
  const std::size_t per_batch = sizeof(Simd<Number>) * domain.n_points() * n_entries;
  return static_cast<std::uint32_t>(std::min(domain.n_batches(), 1 + bytes / per_batch));
}

}  // namespace sumac::detail
