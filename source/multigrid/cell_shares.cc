#include "cell_shares.h"

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

struct NodeAtPlace {
  const LocalIndex* nodes;
  /// Where the last batch starts, and how many of its lanes are in use.
  std::size_t last_batch;
  std::size_t n_last_lanes;

  template <class Visit>
  SUMAC_FUNCTION void operator()(std::size_t place, const Visit& visit) const {
    if (place < last_batch || place % Simd<float>::width < n_last_lanes) visit(nodes[place]);
  }
};

/// For each coarse node, the places in `coarse_nodes` that name it, without the unused lanes.
ItemsByKey places_by_node(const NestedCells& cells) {
  const std::size_t n_last_lanes = cells.n_cells % Simd<float>::width;
  const std::size_t last_batch = (cells.n_cells - n_last_lanes) * cells.coarse.nodes_per_cell();
  return group_by_key(cells.n_coarse_nodes, cells.coarse_nodes.size(),
                      NodeAtPlace{cells.coarse_nodes.data(), last_batch, n_last_lanes});
}

struct SumShares {
  const LocalIndex* starts;
  const LocalIndex* places;
  const float* shares;
  std::size_t shares_per_component;
  std::size_t n_components;
  float* sums;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    for (std::size_t c = 0; c < n_components; ++c) {
      float sum = 0;
      for (LocalIndex k = starts[node]; k < starts[node + 1]; ++k)
        sum += shares[c * shares_per_component + places[k]];
      sums[node * n_components + c] = sum;
    }
  }
};

}  // namespace

CellShares::CellShares(const NestedCells& cells)
    : n_components_(cells.coarse.n_components),
      places_(places_by_node(cells)),
      values_(allocate<float>("transfer_shares", cells.coarse_nodes.size() * n_components_)) {}

void CellShares::sum_into(float* coarse) const {
  for_each_entry("sum_shares", places_.starts.size() - 1,
                 SumShares{places_.starts.data(), places_.items.data(), values_.data(),
                           values_.size() / n_components_, n_components_, coarse});
}

}  // namespace sumac::detail
