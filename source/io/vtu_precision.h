#pragma once

// Whether floats give the same picture as doubles. All calls are collective.

#include <mpi.h>

#include "sumac/base/detail/kokkos.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// Whether rounding moves no point by more than 1% of the spacing of the points in its cell, which
/// has `order + 1` of them along each edge.
bool floats_hold_points(MPI_Comm comm, const MeshArrays& mesh, int order);

/// Whether rounding changes no component of `values`, which are [point][width], by more than 0.1%
/// of its range, or of its value if it is constant.
bool floats_hold_field(MPI_Comm comm, const DeviceArray<double>& values, int width);

}  // namespace sumac::detail
