#pragma once

#include <optional>

#include "sumac/matrix_free/detail/device_cell_nodes.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// Turns a local node into an entry of `DofMap::local_to_global`. Its arrays lie all on the host,
/// or all on the device.
struct NodeEncoder {
  int n_components;
  const std::uint8_t* is_dirichlet;
  /// A bit for each local node that has a stand-in. Null if none has.
  const std::uint32_t* stand_in_bits;
  /// As in `Constraints`.
  const LocalIndex* constrained_nodes;
  const std::uint8_t* is_hanging;
  LocalIndex n_constrained_nodes;
  LocalIndex first_stand_in_node;

  /// Adds the node's `ConstraintBits` to `mask`.
  SUMAC_FUNCTION PackedNode operator()(LocalIndex node, unsigned& mask) const {
    if (stand_in_bits && (stand_in_bits[node / 32] >> node % 32 & 1) != 0) {
      LocalIndex k = 0;
      for (LocalIndex end = n_constrained_nodes; end - k > 1;) {
        const LocalIndex middle = (k + end) / 2;
        (constrained_nodes[middle] <= node ? k : end) = middle;
      }
      mask |= is_hanging[k] != 0 ? has_hanging_constraints : has_other_constraints;
      return {first_stand_in_node + k};
    }
    const std::uint8_t* flags = is_dirichlet + std::size_t{node} * n_components;
    unsigned any = flags[0];
    for (int c = 1; c < n_components; ++c) any |= flags[c];
    mask |= any != 0 ? unsigned{has_dirichlet_constraints} : 0U;
    return {any != 0 ? node | dirichlet_bit : node};
  }
};

/// Makes the DoF maps of a domain whose space and constraints are set. A GPU gets the space's
/// arrays when it first needs them.
template <class Number>
class DofMapBuilder {
 public:
  explicit DofMapBuilder(const Domain<Number>& domain);

  /// For each cell, whether it can run before the ghosts have arrived and the stand-ins are filled.
  std::vector<std::uint8_t> find_interior_cells();

  /// Expands the nodes of the cells in a kernel.
  DofMap of_cells(const CellBatches<Number>& batches);

  /// Takes the map from a color with the same cells, and repacks it if that color's precision has
  /// another SIMD width.
  template <class Other>
  DofMap from(const Color<Other>& other) const;

  /// Expands the nodes of faces on the host, since faces are few. `faces` are positions in `nodes`.
  DofMap of_faces(const CellNodes& nodes, std::vector<LocalIndex> faces) const;

  /// The map of discontinuous cells, or of the interior faces between them. `nodes` are in the
  /// map's order.
  DofMap of_first_nodes(const std::vector<LocalIndex>& nodes) const;

 private:
  DofMap allocate_map(std::size_t n_entities) const;
  void borrow_space();

  const Domain<Number>& domain_;
  std::vector<std::uint32_t> stand_in_bits_;
  NodeEncoder on_host_;
  NodeEncoder on_device_;
  std::optional<DeviceCellNodes> device_nodes_;
  DeviceArray<const std::uint8_t> device_is_dirichlet_;
  DeviceArray<const std::uint32_t> device_stand_in_bits_;
  DeviceArray<const std::uint8_t> device_is_hanging_;
};

}  // namespace sumac::detail
