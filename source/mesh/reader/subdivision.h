#pragma once

#include <vector>

#include "mesh/reader/mesh_file.h"
#include "sumac/base/detail/reference_cell.h"

namespace sumac::detail::reader {

struct Weight {
  int node;
  double value;
};

/// A linear combination of nodes, without the terms that vanish.
using Weights = std::vector<Weight>;

/// A cell of the mesh within an element of the file. Its corners and nodes are in the order of
/// reference_cell.h, and their weights refer to the element's nodes.
struct Child {
  /// Each corner is the center of this part of the element.
  std::vector<Mask> corners;
  std::vector<Weights> corner_weights;
  /// The weights for the child's equally spaced nodes, at the element's order. Along a child's axes
  /// the element's map has no higher degree than that, so these reproduce it exactly.
  std::vector<Weights> node_weights;
};

/// The cells of an element. With `split`, there is one quadrilateral or hexahedron at each vertex,
/// reaching to the centers of the edges and faces there and of the element. Neighbors then cut the
/// face between them alike, whatever their shapes. Without it, the only cell is the element itself,
/// which must not be a prism. `mirrored` turns each child inside out.
std::vector<Child> subdivide(const ElementType& type, bool split, bool mirrored);

/// The equally spaced nodes of a cell, in the order of reference_cell.h.
std::vector<Barycentric> lattice_of(ReferenceCell cell, int degree);

Point<3> evaluate(const MeshFile& file, const Element& element, const Weights& weights);

/// Snaps each node to its place in the first-order element if only rounding keeps it from there, so
/// that the straight cells of a curved mesh get the cheaper kernels. Neighbors share the nodes, so
/// no gap opens. `MeshFile::rounding` does not count here, so that a curved mesh is the same in
/// every format.
void straighten(MeshFile& file);

/// Whether a node is away from where the first-order element would have it.
bool is_curved(const MeshFile& file, const Element& element);

}  // namespace sumac::detail::reader
