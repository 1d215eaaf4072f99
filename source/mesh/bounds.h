#pragma once

#include <mpi.h>

#include "sumac/base/tensor.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// The bounding box of a mesh's geometry nodes on all ranks.
struct Bounds {
  /// Collective.
  Bounds(const MeshArrays& mesh, MPI_Comm comm);

  double diameter() const { return norm(upper - lower); }

  Point<3> lower{};
  Point<3> upper{};
};

}  // namespace sumac::detail
