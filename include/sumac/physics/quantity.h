#pragma once

#include "sumac/physics/detail/quantity.h"

namespace sumac {

/// Something that has a value at each point, such as a stress or an energy density. `function` is
/// trivially copyable, and has one of
///
///     template <class U, class Gradient, class At>
///     SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad_u, const At& at) const;
///     template <class At>
///     SUMAC_FUNCTION auto operator()(const At& at) const;
///
/// It returns a number or a `Tensor`, whose entries count by rows. Its numbers are `Simd`, and `at`
/// and the coefficients are those of a law; see `physics`.
template <class Function, class... Coefficients>
auto quantity(const Function& function, const Coefficients&... coefficients) {
  static_assert(is_device_copyable<Function>::value && std::is_class_v<Function>,
                "sumac: a quantity is copied to the device, so it must be a struct with a "
                "SUMAC_FUNCTION call operator, and cannot hold a host container.");
  return detail::Quantity<Function, detail::KeptForLaw<Coefficients>...>{
      function, {detail::keep_for_law(coefficients)...}};
}

}  // namespace sumac
