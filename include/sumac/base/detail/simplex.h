#pragma once

#include <vector>

#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/tensor.h"

// The Lagrange element on the reference simplex, and its refinement. Points have three coordinates
// here, of which those past `dim` are zero.

namespace sumac::detail {

std::vector<Point<3>> simplex_nodes(int dim, int degree);

/// The shape functions at `points`, as [point][node].
std::vector<double> simplex_values(int dim, int degree, const std::vector<Point<3>>& points);

/// As `simplex_values`, for the derivatives along reference direction `d`.
std::vector<double> simplex_derivatives(int dim, int degree, const std::vector<Point<3>>& points,
                                        int d);

/// The table of `simplex_values`, and then that of `simplex_derivatives` for each direction.
std::vector<std::vector<double>> simplex_shapes(int dim, int degree,
                                                const std::vector<Point<3>>& points);

/// A vertex of one of the 2^dim children, as a node of its parent's quadratic element. Children
/// have their parent's handedness. Child v, for v <= dim, keeps vertex v. The other four in a
/// tetrahedron share the diagonal from the middle of edge 0-2 to that of edge 1-3, which gives at
/// most three shapes on all levels (Bey, Computing 55, 1995).
LatticePoint child_vertex(int dim, int child, int vertex);

/// Maps a point from a child's reference coordinates to its parent's.
Point<3> in_parent_simplex(int dim, int child, const Point<3>& xi);

}  // namespace sumac::detail
