#pragma once

#include <cstdint>
#include <vector>

#include "entity_groups.h"
#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// The entries of a term's cell matrices that couple the nodes of a group, without constraints.
/// A face counts as a cell here.
struct CellBlocks {
  /// `term` must be prepared. `short_directions` are as `EntityGroups` takes them.
  CellBlocks(const Term<float>& term, const std::vector<std::uint8_t>& short_directions);

  std::size_t n_cells() const { return groups.kinds.size(); }

  int n_nodes;
  /// The node groups of each cell, with the cells in the order of the colors.
  EntityGroups groups;
  /// The nodes of each cell, as `stored_nodes` gives them.
  std::vector<LocalIndex> nodes;
  /// Where the values of each cell start.
  std::vector<std::size_t> starts{0};
  /// The matrix entries, as [group][member][component] for the row, and [member][component] for the
  /// column. A row ends with a further member, which holds the result for the function that is one
  /// on the whole group.
  std::vector<float> values;
};

}  // namespace sumac::detail
