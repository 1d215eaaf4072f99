#pragma once

#include <vector>

#include "sumac/base/detail/reference_cell.h"

namespace sumac::detail {

/// The nodes of a cell, split into groups that differ only along its short directions. A group is a
/// single node, a line or a plane. Its nodes ascend, and larger groups come first.
using NodeGroups = std::vector<std::vector<int>>;

/// Groups the nodes that have the same entry in `images`.
NodeGroups group_by_image(const std::vector<std::size_t>& images);

/// The groups for each value that `short_directions` may give to a cell.
std::vector<NodeGroups> node_groups(const ReferenceCell& cell, int degree);

}  // namespace sumac::detail
