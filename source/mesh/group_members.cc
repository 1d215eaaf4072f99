#include "group_members.h"

#include <tuple>

#include "cell_locator.h"

namespace sumac::detail {
namespace {

/// The last of the finest cells that fill a cell, in the order of the keys.
CellKey last_descendant(int dim, const CellKey& key) {
  const std::uint64_t finer_levels =
      (std::uint64_t{1} << (CellKey::path_bits - dim * key.level)) - 1;
  return {key.path | finer_levels, key.tree, CellKey::path_bits};
}

/// The member's entities, carried over to `cell`. That is the member's cell, or one of its
/// ancestors or descendants.
EntitySet entities_in(const EntitySets& sets, const GroupMember& member, const CellKey& cell) {
  const int dim = sets.cell.dim;
  EntitySet entities = member.entities;
  for (int level = member.cell.level; level > cell.level; --level)
    entities = sets.in_parent(member.cell.child_number(dim, level), entities);
  for (int level = member.cell.level + 1; level <= cell.level && entities != 0; ++level)
    entities = sets.in_child(cell.child_number(dim, level), entities);
  return entities;
}

std::vector<PlacedMember> united_by_cell(std::vector<PlacedMember> members) {
  const auto precedes = [](const PlacedMember& a, const PlacedMember& b) {
    return std::tie(a.group, a.cell) < std::tie(b.group, b.cell);
  };
  std::sort(members.begin(), members.end(), precedes);
  std::vector<PlacedMember> united;
  for (const PlacedMember& member : members)
    if (united.empty() || precedes(united.back(), member))
      united.push_back(member);
    else
      united.back().entities |= member.entities;
  return united;
}

}  // namespace

std::vector<PlacedMember> place_members(const Forest& forest,
                                        const std::vector<GroupMember>& members) {
  const int dim = forest.dimension;
  const CellLocator owner_of(forest);
  Mail<GroupMember> mail;
  for (const GroupMember& member : members)
    for (int rank = owner_of(member.cell), last = owner_of(last_descendant(dim, member.cell));
         rank <= last; ++rank)
      mail[rank].push_back(member);

  const EntitySets sets(forest.cell());
  const std::vector<CellKey>& keys = forest.keys;
  const int self = mpi::rank(forest.comm);
  std::vector<PlacedMember> placed;
  for (const auto& [sender, received] : deliver(forest.comm, std::move(mail)))
    for (const GroupMember& member : received) {
      const bool starts_here = owner_of(member.cell) == self;
      const CellKey last = last_descendant(dim, member.cell);
      for (LocalIndex cell = starts_here ? owner_of.local_cell(member.cell) : 0;
           cell < keys.size() && keys[cell] < last; ++cell)
        if (const EntitySet entities = entities_in(sets, member, keys[cell]); entities != 0)
          placed.push_back({member.group, cell, entities});
    }
  return united_by_cell(std::move(placed));
}

}  // namespace sumac::detail
