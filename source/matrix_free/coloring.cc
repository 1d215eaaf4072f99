#include "coloring.h"

#include <algorithm>

namespace sumac::detail {

Coloring::Coloring(const std::vector<NodesInSpace>& spaces) {
  for (const auto& [space, nodes] : spaces) {
    Field& field = fields_.emplace_back(Field{space, nodes->table(), has_masters_.size(), {}});
    if (!space) {
      const LocalIndex last = *std::max_element(nodes->entries.begin(), nodes->entries.end());
      has_masters_.resize(field.first_node + last + 1);
      for (int i = 0; i < nodes->nodes_per_cell; ++i) field.conflict_nodes.push_back(i);
      continue;
    }
    has_masters_.resize(field.first_node + space->index_map->n_local() / space->n_components);
    for (const LocalIndex node : space->constraints.nodes)
      has_masters_[field.first_node + node] = true;

    // Without constraints, entities that share a node also share a vertex.
    const ReferenceCell cell = space->mesh->cell();
    const ReferenceCell entity =
        nodes->nodes_per_cell == cell.n_nodes(space->degree) ? cell : cell.face();
    const bool needs_all = !space->constraints.nodes.empty();
    for (int i = 0; i < (needs_all ? nodes->nodes_per_cell : entity.n_vertices()); ++i)
      field.conflict_nodes.push_back(needs_all ? i : entity.vertex_node(space->degree, i));
  }
}

template <class Visit>
void Coloring::for_each_node(LocalIndex entity, const Visit& visit) const {
  for (const Field& field : fields_) {
    for (const int i : field.conflict_nodes) {
      const LocalIndex node = field.nodes(entity, i);
      visit(field.first_node + node);
      if (!has_masters_[field.first_node + node]) continue;
      const Constraints& constraints = field.space->constraints;
      const std::size_t n_components = field.space->n_components;
      const std::size_t k =
          std::lower_bound(constraints.nodes.begin(), constraints.nodes.end(), node) -
          constraints.nodes.begin();
      for (std::size_t m = constraints.row_starts[k * n_components];
           m < constraints.row_starts[(k + 1) * n_components]; ++m)
        visit(field.first_node + constraints.masters[m] / n_components);
    }
  }
}

Coloring::Entities Coloring::take_separate_parts(Entities& entities, int n_parts,
                                                 std::size_t granule) const {
  constexpr int nobody = -1;
  std::vector<int> part_at(has_masters_.size(), nobody);
  std::vector<Entities> parts(n_parts);
  Entities rest;
  for (std::size_t e = 0; e < entities.size(); ++e) {
    const int part = e * n_parts / entities.size();
    bool is_free = true;
    for_each_node(entities[e], [&](LocalIndex node) {
      is_free = is_free && (part_at[node] == nobody || part_at[node] == part);
    });
    if (is_free) for_each_node(entities[e], [&](LocalIndex node) { part_at[node] = part; });
    (is_free ? parts[part] : rest).push_back(entities[e]);
  }

  std::size_t size = entities.size();
  for (const Entities& part : parts) size = std::min(size, part.size() / granule * granule);
  Entities taken;
  for (const Entities& part : parts) {
    taken.insert(taken.end(), part.data(), part.data() + size);
    rest.insert(rest.end(), part.data() + size, part.data() + part.size());
  }
  std::sort(rest.begin(), rest.end());
  entities = std::move(rest);
  return taken;
}

std::vector<Coloring::Entities> Coloring::color_chunks(const Entities& entities,
                                                       std::size_t chunk_size) const {
  const auto chunk_end = [&](std::size_t first) {
    return std::min(first + chunk_size, entities.size());
  };
  const auto for_each_node_of_chunk = [&](std::size_t first, const auto& visit) {
    for (std::size_t e = first; e < chunk_end(first); ++e) for_each_node(entities[e], visit);
  };

  std::vector<std::size_t> waiting;
  for (std::size_t first = 0; first < entities.size(); first += chunk_size)
    waiting.push_back(first);

  // Each node has a bit for each color that touches it. A pass hands out that many colors.
  using Bits = std::uint32_t;
  std::vector<Entities> colors;
  while (!waiting.empty()) {
    const std::size_t first_color = colors.size();
    std::vector<Bits> colors_at(has_masters_.size());
    std::vector<std::size_t> left_over;
    for (const std::size_t first : waiting) {
      Bits taken = 0;
      for_each_node_of_chunk(first, [&](LocalIndex node) { taken |= colors_at[node]; });
      if (~taken == 0) {
        left_over.push_back(first);
        continue;
      }
      const int bit = __builtin_ctz(~taken);
      for_each_node_of_chunk(first, [&](LocalIndex node) { colors_at[node] |= Bits{1} << bit; });
      if (first_color + bit == colors.size()) colors.emplace_back();
      auto& color = colors[first_color + bit];
      color.insert(color.end(), entities.data() + first, entities.data() + chunk_end(first));
    }
    waiting = std::move(left_over);
  }
  return colors;
}

}  // namespace sumac::detail
