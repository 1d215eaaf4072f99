#pragma once

// A checkpoint gives the level of each cell along the space-filling curve. That determines the
// cells, since each starts where the one before it ends. All calls are collective.

#include "../mesh/rooted_forest.h"
#include "hdf5_reader.h"
#include "hdf5_writer.h"

namespace sumac::detail {

void write_refinement(Hdf5Writer& file, const Forest& forest);

RootedForest::Pointer read_refinement(const Hdf5Reader& file,
                                      const std::shared_ptr<const RootSummary>& roots);

/// Refuses a forest on the same roots that has other cells.
void require_same_refinement(const Hdf5Reader& file, const Forest& forest);

}  // namespace sumac::detail
