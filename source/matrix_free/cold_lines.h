#pragma once

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// On a CPU, lists the cache lines of a vector that each batch touches, and that the batches just
/// before it have not: those of its new nodes, and of faces that it shares with cells that ran much
/// earlier.
template <class Number>
void add_cold_lines(Domain<Number>& domain);

}  // namespace sumac::detail
