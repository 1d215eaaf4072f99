#pragma once

#include <vector>

#include "mesh/inp/model.h"
#include "mesh/reader/parts.h"
#include "mesh/reader/topology.h"

namespace sumac::detail::reader::inp {

/// The part of a set or surface that lies on the boundary.
struct BoundaryPatch {
  std::vector<Index> faces;  ///< The codes of exterior `Topology::Face`s, ascending.
  /// Whether anything else was named, such as inner faces, or boundary nodes that fill no face.
  bool has_rest = false;
};

/// Finds the exterior faces that sets and surfaces stand for.
class FaceFinder {
 public:
  FaceFinder(const Model& model, const Topology& topology);

  /// The cells' faces that an element of the next lower dimension lies on: none, one or two.
  SortedKeys::Run faces_under(Index element) const;

  /// The faces that these elements lie on. Elements that are cells are skipped.
  BoundaryPatch of_elements(const std::vector<Index>& elements) const;
  /// The faces all of whose nodes are among these.
  BoundaryPatch of_nodes(std::vector<Index> nodes) const;
  BoundaryPatch of_surface(const Surface& surface) const;

 private:
  SortedKeys::Run find(Index element, Mask part) const;
  std::vector<Index> nodes_of(Topology::Face face) const;

  const Model& model_;
  const Topology& topology_;
  /// The lowest node and the code of each exterior face, ascending.
  std::vector<std::pair<Index, Index>> faces_by_node_;
  std::vector<bool> is_on_boundary_;  ///< For each node.
};

/// The parts of cells that a set of nodes stands for.
struct NodeParts {
  /// The parts that have all their nodes in the set, and lie in no larger such part of their cell.
  std::vector<Part> parts;
  /// Whether a node of the set is on none of them.
  bool has_rest = false;
};

/// Finds the parts that `nodes` fill. The nodes must be in ascending order.
NodeParts parts_within(const Model& model, const Topology& topology, PartFinder& finder,
                       const std::vector<Index>& nodes);

/// The nodes on a face of an element, or on all of it.
std::vector<Index> nodes_on(const Model& model, const Element& element, Mask part);

}  // namespace sumac::detail::reader::inp
