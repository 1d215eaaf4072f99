#pragma once

#include "host_matrix.h"

namespace sumac::detail {

/// The factors L D L^T of a symmetric, block-diagonal matrix. A block that would take too much
/// memory is left out.
struct BlockFactors {
  /// `triangle` has one of the two entries at mirrored places, with indices below `n_dofs`. A pivot
  /// that is not positive is replaced, so that the product of the factors is positive definite.
  BlockFactors(std::vector<MatrixEntry> triangle, std::size_t n_dofs);

  /// The DoF of each row, one block after the other.
  std::vector<LocalIndex> dofs;
  /// The first row of each block.
  std::vector<LocalIndex> block_starts{0};
  /// Where each row starts in `values`.
  std::vector<std::size_t> row_starts{0};
  /// A row of L from its first nonzero entry on, with the inverse of D in place of the diagonal.
  std::vector<float> values;
};

}  // namespace sumac::detail
