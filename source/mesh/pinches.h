#pragma once

#include "rooted_forest.h"

namespace sumac::detail {

/// Collective. Marks each cell that touches one two levels finer at a corner or an edge of the
/// roots. Returns nothing if there is no such cell on any rank.
std::optional<std::vector<Mark>> marks_that_balance_pinches(const RootedForest& forest);

}  // namespace sumac::detail
