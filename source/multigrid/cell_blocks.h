#pragma once

#include <cstdint>
#include <vector>

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Splits the nodes of a cell into groups that differ only along its short directions. A group is a
/// single node, a line or a plane.
struct NodeGroups {
  int n_1d;
  int dim;
  /// A bit for each short direction.
  unsigned directions;

  SUMAC_FUNCTION int n_members() const { return extract(-1, directions); }
  SUMAC_FUNCTION int n_groups() const { return extract(-1, ~directions); }
  SUMAC_FUNCTION int member_of(int node) const { return extract(node, directions); }
  SUMAC_FUNCTION int group_of(int node) const { return extract(node, ~directions); }

 private:
  /// The lexicographic number of a node within some directions, or for -1, how many there are.
  SUMAC_FUNCTION int extract(int node, unsigned kept) const {
    int number = 0;
    int stride = 1;
    for (int d = 0, rest = node; d < dim; ++d, rest /= n_1d)
      if ((kept >> d & 1U) != 0) {
        number += rest % n_1d * stride;
        stride *= n_1d;
      }
    return node < 0 ? stride : number;
  }
};

/// The entries of a term's cell matrices that couple the nodes of a group, without constraints.
/// Faces have groups of one node.
struct CellBlocks {
  /// `term` must be prepared. `short_directions` has an entry for each cell of the mesh.
  CellBlocks(const Term<float>& term, const std::vector<std::uint8_t>& short_directions);

  std::size_t n_cells() const { return directions.size(); }
  NodeGroups groups(std::size_t cell) const { return {n_1d, dim, directions[cell]}; }

  int n_1d;
  int dim;
  /// Cells count in the order of the colors.
  std::vector<std::uint8_t> directions;
  /// As in `stored_nodes`.
  std::vector<LocalIndex> nodes;
  /// Where the values of each cell start.
  std::vector<std::size_t> starts{0};
  /// As [group][member][component] for the row, and [member][component] for the column. A row ends
  /// with a further member, which holds the result for the function that is one on the whole group.
  std::vector<float> values;
};

}  // namespace sumac::detail
