#pragma once

#include <optional>
#include <variant>

#include "cell_transfer.h"
#include "node_transfer.h"
#include "sparse_transfer.h"
#include "sumac/matrix_free/detail/device_constraints.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

/// Moves vectors between a level and the next coarser one. All calls are collective.
///
/// Each owned fine node belongs to the first cell that touches it, and each coarse node sums its
/// shares in a fixed order. So there are no fine ghosts and no races, and the results repeat bit
/// for bit.
class Transfer {
 public:
  Transfer(const SpaceArrays& fine, const SpaceArrays& coarse, const CoarseCells& cells);

  /// fine = P coarse, where P reads Dirichlet values as zero. Overwrites the constrained entries
  /// of `coarse`, and leaves those of `fine` without meaning.
  void prolongate(Vector<float>& fine, Vector<float>& coarse) const;

  /// coarse = P^T fine, for vectors that are zero on constrained rows.
  void restrict_defect(Vector<float>& coarse, const Vector<float>& fine) const;

  /// Sets `coarse` to the fine function's values at its nodes, Dirichlet ones too. The ghosts and
  /// the constrained entries of `fine` must be up to date.
  void interpolate(Vector<float>& coarse, const Vector<float>& fine) const;

 private:
  /// `write(transfer, target)` sets the owned and ghost entries of this rank's summand.
  template <class Write>
  void sum_over_ranks(Vector<float>& coarse, const Write& write) const;

  std::optional<std::variant<CellTransfer, NodeTransfer, SparseTransfer>> on_rank_;
  DeviceConstraints<float> coarse_constraints_;
  /// A coarse vector with all ghosts that our fine cells reach. It has no layout if no rank has
  /// any.
  mutable Vector<float> ghosted_;
};

}  // namespace sumac::detail
