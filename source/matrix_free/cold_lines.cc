#include "cold_lines.h"

#include <algorithm>

namespace sumac::detail {

template <class Number>
void add_cold_lines(Domain<Number>& domain) {
  if (on_gpu || domain.colors.empty()) return;
  // The bytes that a core's own cache surely still holds of the indices, a source and a
  // destination.
  constexpr std::size_t warm_bytes = 256 << 10;
  const std::size_t node_bytes = domain.space->n_components * sizeof(Number);
  const std::size_t n_indices = std::size_t{Simd<Number>::width} * domain.n_nodes();
  const LocalIndex n_warm_batches =
      1 + warm_bytes / (n_indices * (sizeof(LocalIndex) + 2 * node_bytes));

  std::vector<LocalIndex> warm_until(
      domain.space->index_map->n_stored() * sizeof(Number) / cache_line_bytes + 1);
  std::vector<LocalIndex> starts{0};
  std::vector<LocalIndex> lines;
  std::vector<LocalIndex> of_batch(n_indices + 1);
  LocalIndex now = 0;
  for (const Color<Number>& color : domain.colors) {
    const LocalIndex* nodes = color.local_to_global.data();
    for (LocalIndex batch = 0; batch < color.n_batches; ++batch, ++now, nodes += n_indices) {
      // A branch would be mispredicted about once for each cold line.
      LocalIndex* next = of_batch.data();
      for (std::size_t i = 0; i < n_indices; ++i) {
        const LocalIndex line = PackedNode{nodes[i]}.index() * node_bytes / cache_line_bytes;
        *next = line;
        next += warm_until[line] <= now;
        warm_until[line] = now + 1 + n_warm_batches;
      }
      lines.insert(lines.end(), of_batch.data(), next);
      starts.push_back(lines.size());
    }
    now += n_warm_batches;  // Another thread may take the next color.
  }
  starts.push_back(lines.size());  // The last batch looks ahead too.
  domain.hints.cold_starts = upload("cold_starts", starts);
  domain.hints.cold_lines = upload("cold_lines", lines);
}

template void add_cold_lines(Domain<double>&);
template void add_cold_lines(Domain<float>&);

}  // namespace sumac::detail
