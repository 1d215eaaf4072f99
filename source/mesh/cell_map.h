#pragma once

#include <optional>

#include "box_tree.h"
#include "sumac/base/detail/point_basis.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// The shape functions that the maps of all cells of a mesh share.
struct MappingBasis {
  explicit MappingBasis(const MeshArrays& mesh);

  PointBasis shapes;
  /// Gives the nodes of a straight cell from its corners, as [node][vertex].
  std::vector<double> corner_weights;
};

/// The map from reference coordinates to the points of one cell, and its inverse. In 2D the last
/// coordinate of a point is zero, and the Jacobian is padded with the identity.
class CellMap {
 public:
  struct Linearization {
    /// The point less `origin()`, which is accurate on a small cell with large coordinates.
    Point<3> offset;
    Matrix<double, 3> jacobian;
  };

  /// The mesh and the basis must outlive the map.
  CellMap(const MeshArrays& mesh, const MappingBasis& basis, std::size_t cell);

  Linearization operator()(const Point<3>& xi) const;
  Point<3> origin() const { return node(0); }
  Point<3> center() const;

  /// A box that holds the cell.
  AlignedBox box() const;
  /// A lower bound on the distance of a point, which is sharper than the box's for a far one.
  double least_distance(const Point<3>& x) const;
  /// The longest distance between two corners.
  double diameter() const;

  /// The reference coordinates of a point that is in the cell up to rounding. Newton's method can
  /// miss one in a distorted cell.
  std::optional<Point<3>> invert(const Point<3>& x) const;
  /// The reference coordinates of the cell's point that is nearest to `x`.
  Point<3> project(const Point<3>& x) const;

 private:
  /// How far the cell can reach beyond the hull of its corners, along each axis.
  Point<3> bulge() const;
  Point<3> corner(int vertex) const { return node(reference_.vertex_node(degree_, vertex)); }
  Point<3> node(int i) const {
    const double* x = nodes_ + i * reference_.dim;
    return {x[0], x[1], reference_.dim == 3 ? x[2] : 0};
  }

  const MappingBasis& basis_;
  ReferenceCell reference_;
  int degree_;
  int n_nodes_;
  const double* nodes_;
};

}  // namespace sumac::detail
