#pragma once

#include "sumac/base/detail/kokkos.h"
#include "sumac/mesh/detail/cell_nodes.h"

namespace sumac::detail {

/// Lets kernels read a `CellNodes`, which must outlive it.
class DeviceCellNodes {
 public:
  explicit DeviceCellNodes(const CellNodes& nodes)
      : nodes_per_cell_(nodes.nodes_per_cell),
        entries_per_cell_(nodes.entries_per_cell),
        entries_(borrow("cell_nodes", nodes.entries)),
        orientations_(borrow("orientations", nodes.orientations)),
        entry_of_node_(borrow("entry_of_node", nodes.entry_of_node)),
        offsets_(borrow("node_offsets", nodes.offsets)) {}

  CellNodeTable table() const {
    return {nodes_per_cell_,      entries_per_cell_,     entries_.data(),
            orientations_.data(), entry_of_node_.data(), offsets_.data()};
  }

 private:
  int nodes_per_cell_;
  int entries_per_cell_;
  DeviceArray<const LocalIndex> entries_;
  DeviceArray<const std::uint8_t> orientations_;
  DeviceArray<const std::uint16_t> entry_of_node_;
  DeviceArray<const std::uint16_t> offsets_;
};

}  // namespace sumac::detail
