#include "coloring.h"

#include <algorithm>

namespace sumac::detail {

std::vector<std::vector<LocalIndex>> color_chunks(const SpaceArrays& space,
                                                  const std::vector<LocalIndex>& nodes,
                                                  int nodes_per_entity,
                                                  const std::vector<LocalIndex>& entities,
                                                  std::size_t chunk_size) {
  const Constraints& constraints = space.constraints;
  const std::size_t n_components = space.n_components;
  const std::size_t n_nodes = space.index_map->n_local() / n_components;
  std::vector<bool> has_masters(n_nodes);
  for (const LocalIndex node : constraints.nodes) has_masters[node] = true;

  const auto chunk_end = [&](std::size_t first) {
    return std::min(first + chunk_size, entities.size());
  };
  const auto for_each_node = [&](std::size_t first, const auto& visit) {
    for (std::size_t e = first; e < chunk_end(first); ++e)
      for (int i = 0; i < nodes_per_entity; ++i) {
        const LocalIndex node = nodes[std::size_t{entities[e]} * nodes_per_entity + i];
        visit(node);
        if (!has_masters[node]) continue;
        const std::size_t k =
            std::lower_bound(constraints.nodes.begin(), constraints.nodes.end(), node) -
            constraints.nodes.begin();
        for (std::size_t m = constraints.row_starts[k * n_components];
             m < constraints.row_starts[(k + 1) * n_components]; ++m)
          visit(constraints.masters[m] / n_components);
      }
  };

  std::vector<std::size_t> waiting;
  for (std::size_t first = 0; first < entities.size(); first += chunk_size)
    waiting.push_back(first);

  // Each node has a bit for each color that touches it. A pass hands out that many colors.
  using Bits = std::uint32_t;
  std::vector<std::vector<LocalIndex>> colors;
  while (!waiting.empty()) {
    const std::size_t first_color = colors.size();
    std::vector<Bits> colors_at(n_nodes);
    std::vector<std::size_t> left_over;
    for (const std::size_t first : waiting) {
      Bits taken = 0;
      for_each_node(first, [&](LocalIndex node) { taken |= colors_at[node]; });
      if (~taken == 0) {
        left_over.push_back(first);
        continue;
      }
      const int bit = __builtin_ctz(~taken);
      for_each_node(first, [&](LocalIndex node) { colors_at[node] |= Bits{1} << bit; });
      if (first_color + bit == colors.size()) colors.emplace_back();
      auto& color = colors[first_color + bit];
      color.insert(color.end(), entities.data() + first, entities.data() + chunk_end(first));
    }
    waiting = std::move(left_over);
  }
  return colors;
}

}  // namespace sumac::detail
