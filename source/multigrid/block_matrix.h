#pragma once

#include "host_matrix.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// Collective. The lower triangle of a symmetric, block-diagonal approximation of `A`. A block
/// holds the free DoFs that the short edges of stretched cells join, such as a line through a
/// boundary layer. One rank gets all entries of a block, even if it spans several. Entries at one
/// place add up.
///
/// Each cell adds what its matrix has within its groups of nodes. These parts are positive
/// semidefinite if the cell's matrix is, and so is their sum. Faces have the groups of their cells,
/// so the same holds where only the sum of a cell and its faces is.
std::vector<MatrixEntry> block_matrix(const Operator<float>& A);

}  // namespace sumac::detail
