#pragma once

#include "groups.h"
#include "sumac/mesh/mesh.h"

namespace sumac::detail {

/// Whether one of this rank's cells is of `CellClass::cartesian`.
bool has_cartesian_cell(const MeshArrays& mesh);

/// Collective.
EdgeLengths measure_edges(const MeshArrays& mesh, MPI_Comm comm);

/// Collective.
MeshMeasures measure_groups(const MeshArrays& mesh, const std::vector<Group>& materials,
                            MPI_Comm comm);

}  // namespace sumac::detail
