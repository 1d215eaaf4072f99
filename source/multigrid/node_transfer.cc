#include "node_transfer.h"

#include "sumac/linalg/detail/entrywise.h"
#include "sumac/matrix_free/detail/device_cell_nodes.h"
#include "transfer_inputs.h"

namespace sumac::detail {
namespace {

/// The nodes of all cells, as [cell][node]. A GPU thread writes one node, and a CPU thread a whole
/// cell, which saves it the divisions.
DeviceArray<LocalIndex> list_cell_nodes(const SpaceArrays& space) {
  const DeviceCellNodes on_device(space.cell_nodes);
  const CellNodeTable table = on_device.table();
  const int n = table.nodes_per_cell;
  auto nodes = allocate<LocalIndex>("transfer_coarse_nodes", std::size_t{space.mesh->n_cells} * n);
  LocalIndex* listed = nodes.data();
  for_each_index(
      "transfer_coarse_nodes", on_gpu ? nodes.size() : space.mesh->n_cells,
      KOKKOS_LAMBDA(std::size_t task) {
        if (on_gpu)
          listed[task] = table(task / n, task % n);
        else
          for (int i = 0; i < n; ++i) listed[task * n + i] = table(task, i);
      });
  ExecutionSpace().fence();  // The kernel reads arrays that end here.
  return nodes;
}

struct ContinuousNode {
  const LocalIndex* nodes;

  template <class Visit>
  SUMAC_FUNCTION void operator()(std::size_t fine_node, const Visit& visit) const {
    visit(nodes[fine_node]);
  }
};

/// Sets each component of a continuous node to the sum of `x(dof)` over its discontinuous ones.
template <class Input>
struct SumOverSides {
  SumOverSides(const ItemsByKey& fine_nodes, std::size_t n, const Input& input, float* result)
      : starts(fine_nodes.starts.data()),
        sides(fine_nodes.items.data()),
        n_components(n),
        x(input),
        sums(result) {}

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    const LocalIndex begin = starts[node];
    const LocalIndex end = starts[node + 1];
    for (std::size_t c = 0; c < n_components; ++c) {
      float sum = 0;
      for (LocalIndex k = begin; k < end; ++k) sum += x(sides[k] * n_components + c);
      sums[node * n_components + c] = sum;
    }
  }

  const LocalIndex* starts;
  const LocalIndex* sides;
  std::size_t n_components;
  Input x;
  float* sums;
};

}  // namespace

NodeTransfer::NodeTransfer(const SpaceArrays& discontinuous, const SpaceArrays& continuous)
    : n_components_(discontinuous.n_components),
      coarse_nodes_(list_cell_nodes(continuous)),
      fine_nodes_(group_by_key(continuous.index_map->n_local() / n_components_,
                               coarse_nodes_.size(), ContinuousNode{coarse_nodes_.data()})) {}

void NodeTransfer::prolongate(float* fine, const float* coarse) const {
  const LocalIndex* nodes = coarse_nodes_.data();
  const std::size_t n = n_components_;
  for_each_entry(
      "prolongate", coarse_nodes_.size(), KOKKOS_LAMBDA(std::size_t node) {
        if (n == 1)
          fine[node] = coarse[nodes[node]];
        else
          for (std::size_t c = 0; c < n; ++c) fine[node * n + c] = coarse[nodes[node] * n + c];
      });
}

void NodeTransfer::restrict_defect(float* coarse, const float* fine) const {
  for_each_entry("restrict", fine_nodes_.starts.size() - 1,
                 SumOverSides(fine_nodes_, n_components_, EntryOf{fine}, coarse));
}

void NodeTransfer::interpolate(float* coarse, const float* fine) const {
  for_each_entry("interpolate_to_coarse", fine_nodes_.starts.size() - 1,
                 SumOverSides(fine_nodes_, n_components_, EntryOrOne{fine}, coarse));
}

}  // namespace sumac::detail
