#include "cell_blocks.h"

#include <algorithm>

#include "../matrix_free/cell_order.h"
#include "../matrix_free/local_vectors.h"
#include "cell_matrices.h"
#include "grouping.h"

namespace sumac::detail {
namespace {

/// Stores a cell's result for the source before `source`, and sets up that one. The sources are the
/// unit vectors of the cell's DoFs, followed by the function that is one on each group.
struct NextSource {
  LocalVectors<float>::Layout layout;
  float* src;
  float* dst;
  int n_1d;
  int dim;
  /// Of the first cell of the range, and of those after it.
  const std::uint8_t* directions;
  const std::size_t* starts;
  float* values;
  std::size_t n_cells;
  /// As [directions][node], the group and the member of each node.
  const int* groups;
  const int* members;
  int source = 0;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    const int n = layout.n_components;
    const int n_nodes = layout.n_nodes;
    const unsigned mask = cell < n_cells ? directions[cell] : 0;
    const int* group = groups + mask * n_nodes;
    const int* member = members + mask * n_nodes;
    const int n_members = NodeGroups{n_1d, dim, mask}.n_members();

    const bool stores = source > 0 && cell < n_cells;
    const int last = stores ? (source - 1) / n : 0;
    const int last_group = last < n_nodes ? group[last] : last - n_nodes;
    const int column = (last < n_nodes ? member[last] : n_members) * n + (source + n - 1) % n;
    const int next = source / n;
    const int next_component = source % n;
    const std::size_t first = layout(cell, 0);
    const std::size_t node_stride = layout(cell, n) - first;
    for (int node = 0; node < n_nodes; ++node)
      for (int c = 0; c < n; ++c) {
        const std::size_t place = first + node * node_stride + c;
        const int row = (group[node] * n_members + member[node]) * n + c;
        if (stores && group[node] == last_group)
          values[starts[cell] + row * (n_members + 1) * n + column] = dst[place];
        src[place] = c == next_component && (node == next || group[node] == next - n_nodes) ? 1 : 0;
        dst[place] = 0;
      }
  }
};

}  // namespace

CellBlocks::CellBlocks(const Term<float>& term, const std::vector<std::uint8_t>& short_directions)
    : n_1d(term.domain().space->degree + 1),
      dim(term.domain().entity_dim()),
      nodes(download(stored_nodes(term.domain()))) {
  constexpr std::size_t width = Simd<float>::width;
  const Domain<float>& domain = term.domain();
  const int n = domain.space->n_components;
  const int n_nodes = domain.n_nodes();
  if (domain.order)
    for (const ColorMembers& color : domain.order->colors)
      for (const LocalIndex cell : color.entities) directions.push_back(short_directions[cell]);
  directions.resize(nodes.size() / n_nodes);
  for (std::size_t cell = 0; cell < n_cells(); ++cell)
    starts.push_back(starts.back() +
                     std::size_t{1} * n_nodes * n * (groups(cell).n_members() + 1) * n);

  std::vector<int> group_table;
  std::vector<int> member_table;
  for (unsigned mask = 0; mask < 1U << dim; ++mask)
    for (int node = 0; node < n_nodes; ++node) {
      group_table.push_back(NodeGroups{n_1d, dim, mask}.group_of(node));
      member_table.push_back(NodeGroups{n_1d, dim, mask}.member_of(node));
    }
  const auto device_groups = borrow("node_groups", group_table);
  const auto device_members = borrow("group_members", member_table);
  const auto device_directions = borrow("short_directions", directions);
  const auto device_starts = borrow("cell_block_starts", starts);
  const DeviceArray<float> device_values("cell_blocks", starts.back());
  // A group of one node needs no source of its own, and lines are the most that the others can be.
  const int n_sources = (n_nodes + (domain.order ? n_nodes / n_1d : 0)) * n;

  const LocalVectors<float> local(domain);
  for (std::size_t index = 0; index < domain.colors.size(); ++index) {
    const Color<float>& color = domain.colors[index];
    local.for_each_range(color, [&](BatchRange batches) {
      const std::size_t first = color.first_cell + batches.begin * width;
      const std::size_t n_lanes = (batches.end - batches.begin) * width;
      NextSource next{local.layout(),
                      local.src(),
                      local.dst(),
                      n_1d,
                      dim,
                      device_directions.data() + first,
                      device_starts.data() + first,
                      device_values.data(),
                      color.first_cell + color.n_cells - first,
                      device_groups.data(),
                      device_members.data()};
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
