#pragma once

// The mesh in a checkpoint. All calls are collective.

#include "../mesh/mesh_state.h"
#include "hdf5_reader.h"
#include "hdf5_writer.h"

namespace sumac::detail {

void write_mesh(Hdf5Writer& file, const MeshState& mesh);

/// Rebuilds the saved mesh. A `transform` that is not empty must give the saved shape.
std::shared_ptr<const MeshState> read_saved_mesh(const Hdf5Reader& file,
                                                 MeshMapping::Map transform);

/// `original` with the saved refinement and the saved added groups.
std::shared_ptr<const MeshState> refine_as_saved(const Hdf5Reader& file, const MeshState& original);

/// Refuses a mesh with other cells, in another order, or of another shape. Groups may differ.
void require_same_mesh(const Hdf5Reader& file, const MeshState& mesh);

}  // namespace sumac::detail
