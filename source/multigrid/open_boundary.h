#pragma once

#include "cell_numbers.h"
#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// Collective. Where the fluid can cross the boundary, a pressure pushes it across, so the Schur
/// complement holds that pressure near zero. This sets `nodal` to the penalty of a `PenaltyForm`
/// that does the same, and returns its unit.
///
/// `flow` is the velocity of a unit force, which has passed `prepare_input`. A face has its
/// mobility from the normal part of that, up to the `mobility` of its cell.
double penalize_open_boundary(Vector<double>& nodal, const SpaceArrays& space,
                              const Vector<double>& flow, const CellNumbers& mobility);

}  // namespace sumac::detail
