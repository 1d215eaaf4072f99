#pragma once

#include "../linalg/free_constants.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// Collective. A candidate for each connected part of the mesh on which a scalar field of `system`
/// has free DoFs, and no constraint that a constant would break, such as a Dirichlet value. Cells
/// are connected by the field's nodes and constraints, or by their faces if it is discontinuous.
template <class Number>
std::vector<FreeConstant<Number>> constants_on_parts(const Domain<Number>& system, int field);

}  // namespace sumac::detail
