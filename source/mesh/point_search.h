#pragma once

#include <mpi.h>

#include <optional>

#include "sumac/base/tensor.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// The point of a mesh that is nearest to a given one.
struct NearestPoint {
  /// The local cell, on the one rank that owns it.
  std::optional<std::size_t> cell;
  /// The reference coordinates in that cell.
  Point<3> xi{};
  /// Zero if the given point is in the mesh, up to a millionth of a cell.
  double distance = 0;
  /// The longest distance between two corners of the cell. It is set if `distance` is not zero.
  double cell_diameter = 0;
};

/// Collective. Of equally near cells it takes the first, so the ranks make no difference. In 2D the
/// last coordinate of `x` is zero.
NearestPoint find_nearest_point(const MeshArrays& mesh, const Point<3>& x, MPI_Comm comm);

}  // namespace sumac::detail
