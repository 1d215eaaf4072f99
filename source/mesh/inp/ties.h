#pragma once

#include "mesh/inp/faces.h"
#include "mesh/inp/model.h"

// Instances share no nodes, so without its ties an assembly would fall apart. Where the meshes of
// two tied surfaces match, merging their nodes is exactly what the tie asks for. Where they do not,
// no conforming mesh is equivalent to the tie.

namespace sumac::detail::reader::inp {

/// Merges the nodes at which tied surfaces meet, in all elements, sets and surfaces.
void merge_tied_nodes(Model& model);

/// Refuses a tie unless the merge has taken one of its surfaces off the boundary altogether.
void check_ties(const Model& model, const FaceFinder& finder);

}  // namespace sumac::detail::reader::inp
