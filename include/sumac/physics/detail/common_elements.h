#pragma once

// The kernels that write a state and apply a tangent know nothing of the law. So the library
// compiles them for the most common elements, and a user's file need not. Every multigrid has
// levels of degree 1, in both precisions.

/// \cond INTERNAL
/// Calls `action(Number, Element)` for scalar and vector fields of degree 1 and 2.
#define SUMAC_FOR_COMMON_ELEMENTS(dim, action)      \
  SUMAC_FOR_BOTH_PRECISIONS(action, dim, 1, 1, 2)   \
  SUMAC_FOR_BOTH_PRECISIONS(action, dim, 2, 1, 3)   \
  SUMAC_FOR_BOTH_PRECISIONS(action, dim, 1, dim, 2) \
  SUMAC_FOR_BOTH_PRECISIONS(action, dim, 2, dim, 3)

#define SUMAC_FOR_BOTH_PRECISIONS(action, ...) \
  action(double, Element<__VA_ARGS__, double>) action(float, Element<__VA_ARGS__, float>)
/// \endcond
