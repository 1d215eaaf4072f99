#pragma once

#include <cstdint>
#include <vector>

#include "node_groups.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// The `NodeGroups` of each cell or face of a domain. A face that reaches into its cells has their
/// groups, and a face between stretched cells joins the groups that meet on it. On any other face,
/// each node is a group.
struct EntityGroups {
  /// `short_directions` has an entry for each cell of the mesh, and then for each of `GhostCells`.
  EntityGroups(const Domain<float>& domain, const std::vector<std::uint8_t>& short_directions);

  const NodeGroups& operator[](std::size_t entity) const { return by_kind[kinds[entity]]; }

  /// The kind of each entity, in the order of the colors. Entities of one kind have the same
  /// groups.
  std::vector<LocalIndex> kinds;
  std::vector<NodeGroups> by_kind;
};

}  // namespace sumac::detail
