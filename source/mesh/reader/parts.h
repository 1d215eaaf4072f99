#pragma once

#include <optional>
#include <vector>

#include "mesh/reader/topology.h"

namespace sumac::detail::reader {

/// A vertex, edge, face or all of one of `Topology::cells`.
struct Part {
  Index cell;
  Mask mask;
};

/// Finds the parts of cells that a file's points, lines, inner faces and sets of nodes stand for.
/// It costs nothing until it is asked.
class PartFinder {
 public:
  PartFinder(const MeshFile& file, const Topology& topology) : file_(file), topology_(topology) {}

  /// The part of some cell that has the same vertices as an element of a lower dimension.
  std::optional<Part> under(const Element& element);

  /// The cells that have a vertex at any of these nodes, in ascending order.
  std::vector<Index> cells_at(const std::vector<Index>& nodes);

 private:
  void list_cells_by_node();

  const MeshFile& file_;
  const Topology& topology_;
  std::vector<Index> starts_;  ///< Where the cells of each node start in `cells_`.
  std::vector<Index> cells_;
};

}  // namespace sumac::detail::reader
