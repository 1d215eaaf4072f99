#include "cell_blocks.h"

#include <algorithm>

#include "../matrix_free/local_vectors.h"
#include "cell_matrices.h"
#include "grouping.h"

namespace sumac::detail {
namespace {

/// Where a node lies among the `NodeGroups` of its cell.
struct Membership {
  int group;
  int member;
  int n_members;
  /// Where its rows start among the cell's values, in blocks for a pair of nodes.
  int first_block;
};

/// All that `NextSource` needs of the groups for each kind of cell.
struct GroupTables {
  GroupTables(const std::vector<NodeGroups>& groups_by_kind, int n_nodes) {
    for (const NodeGroups& groups : groups_by_kind) {
      const std::size_t first = memberships.size();
      memberships.resize(first + n_nodes);
      int n_filled = 0;
      for (int group = 0; group < static_cast<int>(groups.size()); ++group) {
        const int n_members = groups[group].size();
        for (int member = 0; member < n_members; ++member, n_filled += n_members + 1)
          memberships[first + groups[group][member]] = {group, member, n_members, n_filled};
        if (n_members > 1) most_large_groups = std::max(most_large_groups, group + 1);
      }
      n_blocks.push_back(n_filled);
    }
  }

  /// The membership of each node, as [kind][node].
  std::vector<Membership> memberships;
  std::vector<std::size_t> n_blocks;
  /// The largest number of groups with several nodes that any cell has.
  int most_large_groups = 0;
};

/// Stores a cell's result for the source before `source`, and sets up that one. The sources are the
/// unit vectors of the cell's DoFs, followed by the function that is one on each group.
struct NextSource {
  LocalVectors<float>::Layout layout;
  float* src;
  float* dst;
  /// `kinds` and `starts` begin at the first cell of the range.
  const LocalIndex* kinds;
  const std::size_t* starts;
  float* values;
  std::size_t n_cells;
  const Membership* memberships;
  int source = 0;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    const int n = layout.n_components;
    const int n_nodes = layout.n_nodes;
    const std::size_t kind = cell < n_cells ? kinds[cell] : 0;
    const Membership* of_node = memberships + kind * n_nodes;

    const bool stores = source > 0 && cell < n_cells;
    const int last = stores ? (source - 1) / n : 0;
    const int last_group = last < n_nodes ? of_node[last].group : last - n_nodes;
    const int last_component = (source + n - 1) % n;
    const int next = source / n;
    const int next_component = source % n;
    const std::size_t first = layout(cell, 0);
    const std::size_t node_stride = layout(cell, n) - first;
    for (int node = 0; node < n_nodes; ++node)
      for (int c = 0; c < n; ++c) {
        const std::size_t place = first + node * node_stride + c;
        const Membership& own = of_node[node];
        if (stores && own.group == last_group) {
          const int member = last < n_nodes ? of_node[last].member : own.n_members;
          const int block = own.first_block * n + c * (own.n_members + 1) + member;
          values[starts[cell] + block * n + last_component] = dst[place];
        }
        src[place] = c == next_component && (node == next || own.group == next - n_nodes) ? 1 : 0;
        dst[place] = 0;
      }
  }
};

}  // namespace

CellBlocks::CellBlocks(const Term<float>& term, const std::vector<std::uint8_t>& short_directions)
    : n_nodes(term.domain().n_nodes()),
      groups(term.domain(), short_directions),
      nodes(download(stored_nodes(term.domain()))) {
  constexpr std::size_t width = Simd<float>::width;
  const Domain<float>& domain = term.domain();
  const int n = domain.space->n_components;
  const GroupTables tables(groups.by_kind, n_nodes);
  for (const LocalIndex kind : groups.kinds)
    starts.push_back(starts.back() + tables.n_blocks[kind] * n * n);

  const auto memberships = borrow("group_members", tables.memberships);
  const auto device_kinds = borrow("kinds_of_groups", groups.kinds);
  const auto device_starts = borrow("cell_block_starts", starts);
  const DeviceArray<float> device_values("cell_blocks", starts.back());
  // A group of one node needs no source of its own.
  const int n_sources = (n_nodes + tables.most_large_groups) * n;

  const LocalVectors<float> local(domain);
  for (std::size_t index = 0; index < domain.colors.size(); ++index) {
    const Color<float>& color = domain.colors[index];
    local.for_each_range(color, [&](BatchRange batches) {
      const std::size_t first = color.first_cell + batches.begin * width;
      const std::size_t n_lanes = (batches.end - batches.begin) * width;
      NextSource next{local.layout(),
                      local.src(),
                      local.dst(),
                      device_kinds.data() + first,
                      device_starts.data() + first,
                      device_values.data(),
                      color.first_cell + color.n_cells - first,
                      memberships.data()};
      for (; next.source < n_sources; ++next.source) {
        for_each_index("next_source", n_lanes, next);
        local.apply(term, index, batches);
      }
      for_each_index("next_source", n_lanes, next);
    });
  }
  values = download(device_values);
}

}  // namespace sumac::detail
