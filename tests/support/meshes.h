#pragma once

#include <string>
#include <vector>

#include "sumac/mesh/mesh.h"

namespace sumac::testing {

/// The ladder of small meshes, from plain to awkward:
///
/// | name | cells |
/// |---|---|
/// | single_cell, cube, stretched | Cartesian |
/// | sheared | affine |
/// | trilinear, curved, ball | of mapping degree 1, 3 and 3 |
/// | rotated_faces | trilinear pairs that meet in each possible orientation |
/// | hanging | Cartesian; all but one octant is refined |
/// | hanging_curved | the same, of mapping degree 2 |
/// | hanging_rotated | rotated_faces, with one cell of some pairs refined |
/// | periodic | periodic in all directions but the last |
/// | hanging_periodic | periodic in x and y, so that it has no boundary in 2D |
/// | mixed | Cartesian, affine, trilinear and curved in one mesh |
/// | tiny, huge | trilinear, scaled by 1e-10 and 1e10 |
/// | far_away | trilinear, about 1e-3 wide and 100 from the origin, which costs five digits |
/// | nearly_affine | sheared, and off by 1e-9 |
/// | twisted_ring | 864 cells from a file, in 3D only |
std::vector<std::string> ladder_names(int dim);

template <int dim>
Mesh<dim> ladder_mesh(const std::string& name, MPI_Comm comm = MPI_COMM_WORLD);

}  // namespace sumac::testing
