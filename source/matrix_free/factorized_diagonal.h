#pragma once

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Adds the diagonals of a color's cell matrices to `diagonal`, but for the cells with stand-ins.
template <class Number>
void add_factorized_diagonal(const Domain<Number>& domain, const Color<Number>& color,
                             const ColorTangent<Number>& tangent, Vector<Number>& diagonal);

}  // namespace sumac::detail
