#pragma once

#include <vector>

#include "sparse_matrix.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// Collective. This rank's share of the matrix of `A`, with the identity on constrained rows. It
/// has a row for each owned and ghost DoF `with_ghost_cells`, with ascending columns, and the
/// matrix is the sum of all shares. Two nodes couple in all their components or in none. The result
/// repeats bit for bit.
template <class Number>
SparseMatrix<double> assemble_share(const Operator<Number>& A);

/// Collective. This rank's share of the matrix of an operator on any number of fields, in blocks as
/// [row field][column field]. Rows and columns count within their fields. A block that is zero has
/// no rows, except on the diagonal, where each node then couples with itself alone.
template <class Number>
std::vector<SparseMatrix<double>> assemble_blocks(const Operator<Number>& A);

}  // namespace sumac::detail
