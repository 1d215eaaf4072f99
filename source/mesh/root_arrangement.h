#pragma once

#include "roots.h"

namespace sumac::detail {

/// The choices by which the cells of a `CoarseMesh` become roots. They rest on heuristics and on
/// rounding, so a file that refers to the roots must store them.
struct RootArrangement {
  /// Whether it names each cell once, and gives each root each axis once.
  bool fits(const CoarseMesh& mesh) const;
  bool operator==(const RootArrangement& other) const {
    return cells == other.cells && axes == other.axes;
  }

  /// The mesh's cells, in the order of their roots. If cells were split, each has 2^dim roots in a
  /// row.
  std::vector<std::uint32_t> cells;
  /// For each axis of each root, as [root][dim]: twice the cell's axis that it runs along, plus one
  /// if it runs backwards.
  std::vector<std::uint8_t> axes;
};

RootArrangement arrangement_of(int dim, const std::vector<Root>& roots);

/// Rotates roots as `RootArrangement::axes` says. They must still have the axes of their cells.
void turn_roots(const ReferenceCell& cell, const std::vector<std::uint8_t>& axes,
                std::vector<Root>& roots);

}  // namespace sumac::detail
