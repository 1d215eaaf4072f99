#pragma once

#include "sumac/fields/detail/tabulate.h"

namespace sumac {

/// Marks a function of a point to run in a kernel, and not on the host, as in
/// `interpolate(space, on_device(Wave{2.0}), u)`. `function` is trivially copyable, and has
///
///     SUMAC_FUNCTION double operator()(const Point<dim>& x) const;
///
/// It may return a `Tensor`, or take the material as well, wherever a function on the host may.
/// `interpolate`, `set_dirichlet_values`, the errors, `tabulate` and `coefficient` accept the
/// result. For the first three it may instead take only a `Point<dim, Simd<double>>`, and then
/// works on a point in each lane.
template <class Function>
detail::OnDevice<Function> on_device(const Function& function) {
  static_assert(is_device_copyable<Function>::value && std::is_class_v<Function>,
                "sumac: on_device copies a function to the device, so it must be a struct with a "
                "SUMAC_FUNCTION call operator, and cannot hold a host container.");
  return {function};
}

}  // namespace sumac
