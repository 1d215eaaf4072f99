#pragma once

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Where a vector stores the nodes of a domain's cells or faces, as [cell][node], with the cells in
/// the order of the colors. A hanging or periodic node lies in the vector's scratch.
template <class Number>
DeviceArray<LocalIndex> stored_nodes(const Domain<Number>& domain);

/// The matrices of a prepared linear term on its cells or faces, without constraints, as
/// [cell][row][column]. Each row ends with a further column for each component, which holds the
/// term's result for the function that is one in that component.
template <class Number>
DeviceArray<Number> cell_matrices(const Term<Number>& term);

}  // namespace sumac::detail
