#pragma once

#include <functional>

#include "rooted_forest.h"

namespace sumac::detail {

/// How the roots are bent into the mesh.
struct Shape {
  std::vector<std::function<Point<3>(const Point<3>&)>> maps;  ///< In the order of application.
  int degree = 1;
};

/// The point with the reference coordinates `xi` in one of our cells, before it is interpolated.
Point<3> point_in_cell(const RootedForest& forest, const Shape& shape, const CellKey& cell,
                       const Point<3>& xi);

/// The same for each of some of our cells, whose keys ascend.
std::vector<Point<3>> points_in_cells(const RootedForest& forest, const Shape& shape,
                                      const std::vector<CellKey>& cells, const Point<3>& xi);

/// Collective. See `MeshArrays::geometry_nodes`.
std::vector<double> geometry_nodes(const RootedForest& forest, const Shape& shape);

/// Throws an InputError, on this rank only, unless the Jacobian is positive at all geometry nodes.
void refuse_inverted_cells(const MeshArrays& mesh);

}  // namespace sumac::detail
