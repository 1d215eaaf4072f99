#pragma once

#include <memory>

#include "host_matrix.h"

namespace sumac::detail {

/// A level of algebraic multigrid, with the prolongation to the next finer level.
struct AggregatedLevel {
  /// The layout of the level's vectors. Its ghosts are the entries that `matrix` and `prolongation`
  /// read.
  std::shared_ptr<const IndexMap> map;
  /// The owned rows of P^T A P, for the finer level's matrix A.
  HostRows<double> matrix;
  /// P, with a row for each owned entry of the finer level.
  HostRows<float> prolongation;
  /// Whether any rank has an aggregate with fewer DoFs than there are modes. Some columns of P are
  /// then zero, and `matrix` has rows of the identity for them.
  bool has_idle_rows = false;
};

/// Collective. Coarsens a matrix with PETSc's GAMG, until at most about `max_last_size` rows are
/// left. There is no level if the matrix couples no nodes. The first level comes from plain
/// aggregation, since smoothing its prolongation would make the set-up several times as long. The
/// others come from smoothed aggregation, which keeps the iterations from growing with their
/// number.
///
/// A node is `block_size` consecutive rows. `modes` holds the owned entries of some vectors of low
/// energy, which every level will be able to represent.
std::vector<AggregatedLevel> aggregate(const MatrixShare& matrix, int block_size,
                                       std::vector<std::vector<double>> modes,
                                       GlobalIndex max_last_size);

/// A first level that was made without PETSc.
struct PlainLevel {
  /// The layout of the level's vectors, in which each aggregate has an entry for each mode.
  std::shared_ptr<const IndexMap> map;
  /// The rank's share of P^T A P, with ascending columns.
  HostRows<double> share;
  /// P, with a row for each owned entry of the finer level. It reads no ghosts.
  HostRows<float> prolongation;
  /// The owned entries of the vectors that P takes to the modes.
  std::vector<std::vector<double>> modes;
};

/// Collective. Continues with smoothed aggregation below a given first level.
std::vector<AggregatedLevel> aggregate(PlainLevel first, GlobalIndex max_last_size);

}  // namespace sumac::detail
