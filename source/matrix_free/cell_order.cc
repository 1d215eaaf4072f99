#include "cell_order.h"

#include <algorithm>

namespace sumac::detail {
namespace {

/// Appends `all` as one color, or as many as it takes to keep concurrent threads apart.
void append_colors(std::vector<ColorMembers>& colors, ColorMembers all,
                   const std::vector<NodesInSpace>& fields, const Concurrency& concurrency) {
  const auto append = [&](std::vector<LocalIndex> members, std::size_t chunk_size) {
    if (!members.empty())
      colors.push_back({all.phase, all.cell_class, std::move(members), chunk_size});
  };
  std::vector<LocalIndex>& entities = all.entities;
  if (entities.empty()) return;
  const int n_threads = concurrency.n_threads;
  const std::size_t width = concurrency.width;
  if (!concurrency.needs_coloring()) {
    const std::size_t chunk_size = n_threads == 0 ? 1 : entities.size();
    return append(std::move(entities), chunk_size);
  }

  // Discontinuous cells share nothing, so each thread just takes its part.
  if (fields.empty()) {
    const std::size_t n_batches = (entities.size() + width - 1) / width;
    return append(std::move(entities),
                  n_threads == 0 ? 1 : width * ((n_batches - 1) / n_threads + 1));
  }

  const Coloring coloring(fields);
  // Each thread keeps to one region, as a rank would, and only the seams need further colors.
  if (n_threads > 1) {
    const auto regions = coloring.take_separate_parts(entities, n_threads, width);
    append(regions, regions.size() / n_threads);
  }
  // Long chunks keep a CPU's cache warm, but each thread needs several in each of about 8 colors.
  const std::size_t chunk_size =
      n_threads == 0
          ? 1
          : width * std::clamp<std::size_t>(entities.size() / width / n_threads / 64, 1, 64);
  for (auto& members : coloring.color_chunks(entities, chunk_size))
    append(std::move(members), chunk_size);
}

}  // namespace

CellOrder order_cells(const SpaceArrays& space,
                      std::shared_ptr<const std::vector<CellClass>> classes,
                      const std::vector<std::uint8_t>& is_interior,
                      const Concurrency& concurrency) {
  constexpr int n_phases = static_cast<int>(Phase::during_compress) + 1;
  constexpr int n_classes = static_cast<int>(CellClass::curved) + 1;
  std::vector<LocalIndex> cells[n_phases][n_classes];

  // Half of the interior cells hide the import of the ghosts, and half hide the compress.
  const std::size_t n_interior = std::count(is_interior.begin(), is_interior.end(), 1);
  for (std::size_t cell = 0, n_seen = 0; cell < classes->size(); ++cell) {
    Phase phase = Phase::with_ghosts;
    if (n_interior > 0 && is_interior[cell] != 0)
      phase = 2 * n_seen++ < n_interior ? Phase::during_import : Phase::during_compress;
    cells[static_cast<int>(phase)][static_cast<int>((*classes)[cell])].push_back(cell);
  }

  std::vector<NodesInSpace> fields;
  fields.reserve(space.n_fields());
  for (int i = 0; i < space.n_fields(); ++i)
    if (!space.field(i).is_discontinuous())
      fields.push_back({&space.field(i), &space.field(i).cell_nodes});
  CellOrder order{std::move(classes), {}};
  for (int phase = 0; phase < n_phases; ++phase)
    for (int cell_class = 0; cell_class < n_classes; ++cell_class)
      append_colors(order.colors,
                    {static_cast<Phase>(phase), static_cast<CellClass>(cell_class),
                     std::move(cells[phase][cell_class]), 0},
                    fields, concurrency);
  return order;
}

std::vector<ColorMembers> order_faces(std::vector<ColorMembers> groups,
                                      const std::vector<NodesInSpace>& fields,
                                      const Concurrency& concurrency) {
  std::vector<ColorMembers> colors;
  for (ColorMembers& group : groups) append_colors(colors, std::move(group), fields, concurrency);
  return colors;
}

}  // namespace sumac::detail
