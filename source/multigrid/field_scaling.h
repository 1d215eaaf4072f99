#pragma once

#include <vector>

#include "matrix_on_host.h"

namespace sumac::detail {

/// Collective. Multiplies the rows and columns of a coupled operator's matrix by powers of two, so
/// that pivots have a size of about one whatever the units of the fields. A symmetric matrix stays
/// so. `mixed` is the operator's map.
///
/// Equilibrating the entries would not do: in a saddle point with a small viscosity, all rows and
/// columns have their largest entries in the coupling, and all pivots of the velocity stay tiny.
MatrixScaling scale_fields(MatrixOnHost& matrix, const IndexMap& mixed);

}  // namespace sumac::detail
