#pragma once

#include "coarse_mesh.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The name of the group on a side of a box, such as "xmin".
std::string box_side_name(int face);

/// A box with a group for each side.
CoarseMesh box_cells(int dim, const Point<3>& lower, const Point<3>& upper,
                     const std::array<int, 3>& counts);

/// [-1, 1]^dim as an inner cube and one frustum for each side, with the boundary group "surface".
CoarseMesh nested_cubes(int dim);

/// Maps `nested_cubes` onto a ball. It is smooth within each cell.
struct BallMap {
  Point<3> operator()(const Point<3>& x) const;

  Point<3> center;
  double radius;
};

}  // namespace sumac::detail
