#pragma once

#include <vector>

#include "sumac/base/detail/device.h"
#include "sumac/matrix_free/color.h"

namespace sumac::detail {

/// Lists the cache lines of a vector that each batch touches, and that the batches just before it
/// have not: those of its new nodes, and of faces that it shares with cells long past.
template <class Number>
void add_cold_lines(Color<Number>& color, int n_components) {
  // What a core's own cache surely still holds of the indices, a source and a destination.
  constexpr std::size_t warm_bytes = 256 << 10;
  const std::size_t node_bytes = n_components * sizeof(Number);
  const std::size_t n_indices = color.local_to_global.extent(1) * Simd<Number>::width;
  const std::size_t n_warm_batches =
      1 + warm_bytes / (n_indices * (sizeof(LocalIndex) + 2 * node_bytes));
  const std::size_t n_nodes = color.first_scratch_node + color.scratch_nodes.size();

  std::vector<LocalIndex> warm_until(n_nodes * node_bytes / cache_line_bytes + 1);
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> lines;
  for (LocalIndex batch = 0; batch < color.n_batches; ++batch) {
    const LocalIndex* nodes = color.local_to_global.data() + batch * n_indices;
    for (std::size_t i = 0; i < n_indices; ++i) {
      const std::size_t line = (nodes[i] & ~dirichlet_bit) * node_bytes / cache_line_bytes;
      if (warm_until[line] <= batch) lines.push_back(line);
      warm_until[line] = batch + 1 + n_warm_batches;
    }
    starts.push_back(lines.size());
  }
  starts.push_back(lines.size());  // The last batch looks ahead too.
  color.cold_starts = upload("cold_starts", starts);
  color.cold_lines = upload("cold_lines", lines);
}

}  // namespace sumac::detail
