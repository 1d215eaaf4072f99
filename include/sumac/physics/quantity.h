#pragma once

#include "sumac/physics/detail/quantity_kernel.h"

namespace sumac {

/// Something that has a value at each point, such as a stress or an energy density. `function` is
/// trivially copyable, and has one of
///
///     template <class U, class Gradient, class At>
///     SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad_u, const At& at) const;
///     template <class U, class At>
///     SUMAC_FUNCTION auto operator()(const U& u, const At& at) const;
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
  return detail::Quantity<Function, detail::CapturedForLaw<Coefficients>...>{
      function, {detail::capture_for_law(coefficients)...}};
}

/// Writes a quantity of `u` into `result`, at each point of `where`, a `MatrixFree` or a
/// `Boundary`. `result` may be one of the quantity's coefficients. Collective.
template <class Batch, class... Parts, class Number>
void evaluate(const DomainBase<Batch>& where, const detail::Quantity<Parts...>& quantity,
              const PointData<Number>& result, const Vector<Number>& u, double time = 0) {
  using On = detail::QuantityOn<Batch, detail::Quantity<Parts...>>;
  On::evaluate(where.domain(), quantity, result, &u, time);
}

/// Writes a quantity that is a `function(at)`, and so needs no `u`, into `result`.
template <class Batch, class... Parts, class Number>
void evaluate(const DomainBase<Batch>& where, const detail::Quantity<Parts...>& quantity,
              const PointData<Number>& result, double time = 0) {
  using On = detail::QuantityOn<Batch, detail::Quantity<Parts...>>;
  On::require_no_field();
  On::evaluate(where.domain(), quantity, result, nullptr, time);
}

/// The integral of a quantity of `u` over a `MatrixFree` or a `Boundary`, by its quadrature. It is
/// a double, or a `Tensor` of the quantity's shape. Collective.
template <class Batch, class... Parts, class Number>
auto integral(const DomainBase<Batch>& where, const detail::Quantity<Parts...>& quantity,
              const Vector<Number>& u, double time = 0) {
  using On = detail::QuantityOn<Batch, detail::Quantity<Parts...>>;
  return On::integrate(where.domain(), quantity, &u, time);
}

/// The integral of a quantity that is a `function(at)`, and so needs no `u`.
template <class Batch, class... Parts>
auto integral(const DomainBase<Batch>& where, const detail::Quantity<Parts...>& quantity,
              double time = 0) {
  using On = detail::QuantityOn<Batch, detail::Quantity<Parts...>>;
  On::require_no_field();
  return On::integrate(where.domain(), quantity, nullptr, time);
}

}  // namespace sumac
