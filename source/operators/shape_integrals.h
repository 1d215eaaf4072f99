#pragma once

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// Collective. The integral of each free DoF's shape function.
template <class Number>
Vector<Number> shape_integrals(const Domain<Number>& domain);

/// Collective. What the domain's rule gives for the integral of the gradient of each free DoF's
/// shape function, relative to that of the gradient's magnitude. Away from the boundary the true
/// integral is zero, so this is the error of quadrature and of rounding. In a discontinuous space
/// that holds only for the inner nodes of a cell, and the others get zero.
template <class Number>
Vector<Number> gradient_errors(const Domain<Number>& domain);

}  // namespace sumac::detail
