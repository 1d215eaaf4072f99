#pragma once

#include "sumac/physics/detail/law.h"

namespace sumac::detail {

/// The i-th coefficient, which has an entry for each component of `U`.
template <class U, class At>
SUMAC_FUNCTION auto field_coefficient(const At& at, int i) {
  constexpr int n = n_numbers<U>;
  PerComponent<typename At::Value, n> result;
  for (int c = 0; c < n; ++c) component<n>(c, result) = at.coefficient(i, c);
  return result;
}

struct Load {
  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const At& at) const {
    return field_coefficient<U>(at, 0);
  }
};

struct Robin {
  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, Nothing /*grad_u*/, const At& at) const {
    return field_coefficient<U>(at, 1) - at.coefficient(0) * u;
  }
};

/// The inflow max(-b . n, 0) g, where the velocity b is coefficient 0, and g is coefficient 1.
struct Inflow {
  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const At& at) const {
    using Value = typename At::Value;
    const Value outward = dot(field_coefficient<Tensor<Value, At::dim>>(at, 0), at.normal());
    return max(-outward, Value(0)) * field_coefficient<U>(at, 1);
  }
};

}  // namespace sumac::detail
