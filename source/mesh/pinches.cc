// If a much finer cell touches the edge of a cell, then one that is at least two levels finer lies
// at an end of that edge. So it is enough to compare the levels at vertices.

#include "pinches.h"

#include <map>

#include "../base/exchange.h"
#include "keepers.h"

namespace sumac::detail {
namespace {

struct CellAtVertex {
  EntityName vertex;
  LocalIndex cell;
  int level;
};

/// For each rank, the vertices on the roots' edges and corners that it keeps.
Mail<CellAtVertex> mail_to_keepers(const RootedForest& forest) {
  const int dim = forest.dimension;
  const Keepers keepers(forest, mpi::size(forest.comm));
  Mail<CellAtVertex> mail;
  for (LocalIndex cell = 0; cell < forest.keys.size(); ++cell)
    for (int entity = 0; entity < entities_per_cell(dim); ++entity) {
      if (entity_shapes[entity].dim > 0) continue;
      const CellKey& key = forest.keys[cell];
      const EntityName name =
          name_entity(forest.cell(), forest.trees(), key, entity, forest.roots->periodic_entities)
              .name;
      if (name.root_entity.back() == no_vertex)
        mail[keepers(name)].push_back({name, cell, key.level});
    }
  return mail;
}

}  // namespace

std::optional<std::vector<Mark>> marks_that_balance_pinches(const RootedForest& forest) {
  const Mail<CellAtVertex> received = deliver(forest.comm, mail_to_keepers(forest));
  std::map<EntityName, int> finest_level;
  for (const auto& [rank, cells] : received)
    for (const CellAtVertex& at : cells)
      finest_level[at.vertex] = std::max(finest_level[at.vertex], at.level);

  Mail<LocalIndex> too_coarse;
  std::int64_t count = 0;
  for (const auto& [rank, cells] : received)
    for (const CellAtVertex& at : cells)
      if (at.level + 1 < finest_level[at.vertex]) {
        too_coarse[rank].push_back(at.cell);
        ++count;
      }
  if (mpi::sum(forest.comm, count) == 0) return std::nullopt;

  std::vector<Mark> marks(forest.keys.size(), Mark::keep);
  for (const auto& [keeper, cells] : deliver(forest.comm, std::move(too_coarse)))
    for (const LocalIndex cell : cells) marks[cell] = Mark::refine;
  return marks;
}

}  // namespace sumac::detail
