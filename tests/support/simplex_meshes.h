#pragma once

#include "mesh/coarse_mesh.h"
#include "sumac/mesh/mesh.h"

namespace sumac::testing {

/// The unit square or cube of `n` squares or cubes to a side, each cut into 2 triangles or 6
/// tetrahedra. The boundary groups are "xmin", "xmax" and so on, with tags from 1, and opposite
/// ones can be made periodic. The cells' vertices are shuffled, so that all orientations occur.
detail::CoarseMesh simplex_box_cells(int dim, int n);

/// The mesh of `simplex_box_cells`. `Mesh::transform` curves it.
template <int dim>
Mesh<dim> simplex_box(int n, MPI_Comm comm = MPI_COMM_WORLD);

}  // namespace sumac::testing
