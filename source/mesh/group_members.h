#pragma once

// A group of entities is stored on the cells where it was defined. Any other forest on the same
// roots finds its share from there, so refinement and partitioning need not know of groups.

#include <vector>

#include "cell_key.h"
#include "entity_sets.h"
#include "sumac/base/index_map.h"

namespace sumac::detail {

class Forest;

/// The entities of one cell, on any level, that are in a group. Any rank may store a member.
struct GroupMember {
  CellKey cell;
  EntitySet entities;
  /// Tells groups apart that are placed together.
  std::uint32_t group;
};

/// The entities of one of our cells that are in a group.
struct PlacedMember {
  std::uint32_t group;
  LocalIndex cell;
  EntitySet entities;
};

/// Collective. The entities of our cells that are pieces of the members of any rank, or that such
/// members lie in. The result ascends by group and cell, and has each pair of those once.
std::vector<PlacedMember> place_members(const Forest& forest,
                                        const std::vector<GroupMember>& members);

}  // namespace sumac::detail
