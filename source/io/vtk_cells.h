#pragma once

// VTK's names for cells and their points.

#include <cstdint>
#include <vector>

#include "sumac/base/detail/reference_cell.h"

namespace sumac::detail {

/// VTK's type number: a linear cell for order 1, and else a Lagrange cell.
std::uint8_t vtk_cell_type(ReferenceCell cell, int order);

/// Our node number for each point of VTK's cell, in VTK's order.
std::vector<int> vtk_point_order(ReferenceCell cell, int order);

}  // namespace sumac::detail
