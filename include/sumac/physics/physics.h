#pragma once

// Pointwise physics describes the equation
//
//   -div flux = source in the cells,   flux n = boundary_flux on the boundary,
//
// whose residual is F(t, u) . v = (flux, grad v) - (source, v) - <boundary_flux, v>. A
// discontinuous field also has -<numerical_flux, v_inner - v_outer> on the interior faces.
//
// A coefficient is a number, `std::cref(variable)`, a `Tensor`, a `coefficient` or, in the cells,
// a `PointData`. `Residual`, `jacobian` and `NonlinearProblem` take the terms that are made here.

#include "sumac/physics/detail/stock_laws.h"

namespace sumac {

/// A term on all cells. `law` is trivially copyable, and has one or both of
///
///     template <class U, class Gradient, class At>
///     SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const;
///     template <class U, class Gradient, class At>
///     SUMAC_FUNCTION auto source(const U& u, const Gradient& grad_u, const At& at) const;
///
/// Their numbers are `Simd` or `Dual`. For a vector field, `grad_u[c][d]` is d u_c / d x_d.
/// `at.coefficient(i)` is the i-th of `coefficients`; see `At`. A member may leave out `grad_u`,
/// and if all do, the residual evaluates no gradients.
///
/// On a discontinuous element, a law with a flux needs
///
///     template <class U, class At>
///     SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const;
///
/// It stands for `flux n` on an interior face, with n from the inner cell to the outer one, or
/// returns `NoTerm()` if other terms couple the cells. A continuous element leaves it out.
template <class Law, class... Coefficients>
auto physics(const Law& law, const Coefficients&... coefficients) {
  detail::check_law<Law>();
  return detail::Physics<detail::EntityKind::cell, Law, detail::CapturedForLaw<Coefficients>...>{
      law, {detail::capture_for_law(coefficients)...}, {}};
}

/// A term on the faces in any of `groups`, or on the whole boundary if none is named. `law` has
///
///     template <class U, class At>
///     SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const;
template <class Law, class... Coefficients>
auto boundary_physics(BoundaryGroups groups, const Law& law, const Coefficients&... coefficients) {
  detail::check_law<Law>();
  return detail::Physics<detail::EntityKind::boundary_face, detail::BoundaryLaw<Law>,
                         detail::CapturedForLaw<Coefficients>...>{
      {law}, {detail::capture_for_law(coefficients)...}, std::move(groups)};
}

namespace detail {

template <EntityKind kind, class Law, class... Coefficients>
auto stock_physics(BoundaryGroups groups, Entries entries, const Coefficients&... coefficients) {
  return Physics<kind, Law, CapturedForLaw<Coefficients>...>{
      {}, {capture_for_law(coefficients)...}, std::move(groups), entries};
}

}  // namespace detail

/// source = f, which has an entry for each component.
template <class F>
auto load(const F& f) {
  return detail::stock_physics<detail::EntityKind::cell, detail::Load>(
      {}, detail::Entries::last_per_component, f);
}

/// flux n = g, which has an entry for each component.
template <class G>
auto neumann(BoundaryGroups groups, const G& g) {
  return detail::stock_physics<detail::EntityKind::boundary_face, detail::Load>(
      std::move(groups), detail::Entries::last_per_component, g);
}

/// stress n = t, which is what `neumann` means for a displacement.
template <class T>
auto traction(BoundaryGroups groups, const T& t) {
  return neumann(std::move(groups), t);
}

/// flux n + r u = g, where r is a scalar and g has an entry for each component.
template <class R, class G>
auto robin(BoundaryGroups groups, const R& r, const G& g) {
  return detail::stock_physics<detail::EntityKind::boundary_face, detail::Robin>(
      std::move(groups), detail::Entries::last_per_component, r, g);
}

}  // namespace sumac
