#pragma once

// The part of a checkpoint that refinement leaves alone, which rank 0 holds. See
// doc/checkpoint_format.md.

#include "../mesh/root_summary.h"
#include "hdf5_reader.h"
#include "hdf5_writer.h"

namespace sumac::detail {

/// Collective.
void write_roots(Hdf5Writer& file, const RootSummary& roots);

/// The saved data from which a `RootSummary` is built. Ranks other than 0 have only the kind of
/// cell.
struct SavedRoots {
  /// Collective. Refuses indices that are out of range.
  explicit SavedRoots(const Hdf5Reader& file);

  /// Collective. Refuses roots that come from other cells, or have other periodic sides.
  void require_same_cells(const Hdf5Reader& file, const RootSummary& roots) const;
  /// Collective. Whether roots from the same cells are in the same order, and turned alike.
  bool has_same_arrangement(const RootSummary& roots, MPI_Comm comm) const;

  CoarseMesh cells;
  std::vector<PeriodicPair> periodic_pairs;
  RootArrangement arrangement;
};

/// Collective. Whether two lists of points, as [point][dim], agree up to the rounding in which two
/// builds may differ.
bool agree_to_rounding(MPI_Comm comm, int dim, const std::vector<double>& first,
                       const std::vector<double>& second);

}  // namespace sumac::detail
