#pragma once

#include "host_solver.h"
#include "sumac/operators/operator.h"

namespace sumac::detail {

/// Collective. The matrix of `A`, with the identity on constrained rows.
SparseMatrix assemble(const Operator<float>& A);

}  // namespace sumac::detail
