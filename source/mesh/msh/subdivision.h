#pragma once

#include <array>
#include <vector>

#include "mesh/msh/msh_file.h"

namespace sumac::detail::msh {

/// The value of each of an element's shape functions at one point.
using Weights = std::array<double, max_nodes>;

/// A quadrilateral or hexahedron within an element. Both lists are lexicographic.
struct Child {
  /// Each corner is the center of this part of the element.
  std::vector<Mask> corners;
  std::vector<Weights> corner_weights;
  /// For 3^dim points. The element's map is at most quadratic along the child's axes, so these
  /// reproduce it exactly.
  std::vector<Weights> quadratic_weights;
};

/// With `split`, one child at each vertex, reaching to the centers of the edges and faces there and
/// of the element. Neighbors then cut the face between them alike, whatever their shapes. Without,
/// the element itself. `mirrored` turns each child inside out.
std::vector<Child> subdivide(const ElementType& type, bool split, bool mirrored);

Point<3> evaluate(const MshFile& file, const Element& element, const Weights& weights);

/// Whether a node is away from where the first-order element would have it.
bool is_curved(const MshFile& file, const Element& element);

/// The volume that the first `dim` edges span if scaled to length 1: 1 at a right-handed right
/// angle, and -1 at a left-handed one. It is 0 if that is within rounding of flat.
double scaled_jacobian(int dim, std::array<Point<3>, 3> edges);

}  // namespace sumac::detail::msh
