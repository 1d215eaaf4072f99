#pragma once

#include <vector>

#include "sumac/discretization/detail/arrays.h"

namespace sumac::detail {

/// Cuts `entities` into chunks of `chunk_size`, and sorts these into as few colors as a greedy pass
/// finds, such that no two chunks of a color share a node or a master of one. Entity e has the
/// local nodes from `nodes[e * nodes_per_entity]` on. Only the last chunk of a color can be short.
std::vector<std::vector<LocalIndex>> color_chunks(const SpaceArrays& space,
                                                  const std::vector<LocalIndex>& nodes,
                                                  int nodes_per_entity,
                                                  const std::vector<LocalIndex>& entities,
                                                  std::size_t chunk_size);

}  // namespace sumac::detail
