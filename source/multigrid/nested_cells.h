#pragma once

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/simd.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

/// Collective. The layout of a space, with the remote nodes of `cells` among its ghosts.
std::shared_ptr<const IndexMap> with_remote_nodes(const SpaceArrays& coarse,
                                                  const CoarseCells& cells);

/// The nodes of each fine cell of a transfer, and of the coarse cell around it. Either the degree
/// is lowered, or it stays and the mesh is coarser.
///
/// Arrays are stored as [batch][node][lane], with the cells in the order of the mesh.
struct NestedCells {
  /// Set in `fine_nodes` wherever the node is left to an earlier cell, or to another rank.
  static constexpr LocalIndex foreign_bit = LocalIndex{1} << 31;

  /// `map` comes from `with_remote_nodes`, and numbers the coarse nodes.
  NestedCells(const SpaceArrays& fine_space, const SpaceArrays& coarse_space,
              const CoarseCells& cells, const IndexMap& map);

  ElementLayout fine;
  ElementLayout coarse;
  std::uint32_t n_cells;
  std::size_t n_owned_fine_nodes;
  /// The number of owned and ghost coarse nodes.
  std::size_t n_coarse_nodes;
  DeviceArray<LocalIndex> fine_nodes;
  DeviceArray<LocalIndex> coarse_nodes;
  /// Which child of its coarse cell each lane of each batch is, as in `CoarseCells`. Empty on the
  /// same mesh.
  DeviceArray<std::uint8_t> child;
};

}  // namespace sumac::detail
