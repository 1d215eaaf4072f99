#pragma once

#include "kernel_table.h"
#include "sumac/operators/detail/elasticity_term.h"
#include "sumac/operators/detail/helmholtz_term.h"
#include "sumac/physics/detail/tangent_kernels.h"

namespace sumac::detail::compiled {

/// Only uniform coefficients get kernels without the mass part, as each choice is more to compile.
template <class E, class Number = typename E::Number>
TermPointer<Number> make_helmholtz(const DomainPointer<Number>& domain,
                                   const StockCoefficients<Number>& given) {
  using Varying = PointData<Number>;
  if (given.first.data())
    return std::make_unique<HelmholtzTerm<E, Varying, Varying>>(domain, given.first, given.mass);
  if (given.has_mass())
    return std::make_unique<HelmholtzTerm<E, double, double>>(domain, given.first, given.mass);
  return std::make_unique<HelmholtzTerm<E, double, Absent>>(domain, given.first, Absent());
}

template <class E, class Number = typename E::Number>
TermPointer<Number> make_elasticity(const DomainPointer<Number>& domain,
                                    const StockCoefficients<Number>& given) {
  if (given.has_mass())
    return std::make_unique<StockElasticityTerm<E, true>>(domain, given.first, given.second,
                                                          given.mass);
  return std::make_unique<StockElasticityTerm<E, false>>(domain, given.first, given.second);
}

template <int degree, class Number>
void SolverKernels<degree, Number>::enter(const Domain<Number>& domain,
                                          KernelTable<Number>& table) {
  if (domain.kind != EntityKind::cell) return;
  visit_element<degree>(domain, [&](auto element) {
    using E = decltype(element);
    if constexpr (E::n_components == 1) {
      table.helmholtz = make_helmholtz<E>;
      table.apply_tangent = detail::apply_tangent<Cell<E>, Number>;
    } else {
      table.elasticity = make_elasticity<E>;
      if constexpr (has_fast_oseen<E>) table.oseen = OseenTerm<E>::make;
    }
  });
}

}  // namespace sumac::detail::compiled
