#pragma once

#include <cstdint>
#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// An order of the points in which any run of them is compact. It halves them along their longest
/// extent, again and again, which on a uniform grid gives the Morton curve.
std::vector<std::uint32_t> order_along_curve(const std::vector<Point<3>>& points);

}  // namespace sumac::detail
