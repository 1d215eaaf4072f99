#pragma once

// The stock terms for a `MixedElement` of a vector u and then a pressure p, with the test functions
// v and q. A coefficient is a number, `std::cref(variable)`, a `coefficient` or a `PointData`.

#include "sumac/physics/detail/flow_form.h"

namespace sumac {

/// The viscous part of a fluid's stress. Where no condition is given, the whole stress times the
/// normal is zero.
enum class ViscousStress {
  symmetric,  ///< viscosity (grad u + grad u^T).
  laplace     ///< viscosity grad u, which gives the same equation if the viscosity is uniform.
};

namespace detail {

inline StressWeights weights_of(ViscousStress stress) {
  return {stress == ViscousStress::symmetric ? 1.0 : 0.0, 0};
}

}  // namespace detail

/// The integral of viscous stress : grad v - p div v - q div u, which is symmetric.
template <class Viscosity = double>
auto stokes(const Viscosity& viscosity = 1.0, ViscousStress stress = ViscousStress::symmetric) {
  return detail::FlowForm<detail::CapturedCoefficient<Viscosity>, detail::Absent, detail::Absent>{
      {}, detail::capture_coefficient(viscosity), {}, {}, detail::weights_of(stress)};
}

/// The `stokes` form plus the integral of density (u . grad) u . v. It is nonlinear, so give it to
/// whatever takes `physics`.
template <class Viscosity, class Density = double>
auto navier_stokes(const Viscosity& viscosity, const Density& density = 1.0,
                   ViscousStress stress = ViscousStress::symmetric) {
  using Form = detail::FlowForm<detail::CapturedCoefficient<Viscosity>, detail::Absent,
                                detail::Absent, detail::CapturedCoefficient<Density>>;
  return detail::NavierStokes<Form>{{{},
                                     detail::capture_coefficient(viscosity),
                                     {},
                                     {},
                                     detail::weights_of(stress),
                                     detail::capture_coefficient(density)}};
}

/// Elasticity that does not lock, with the stress 2 mu (eps - div u I / 3) - p I and the equation
/// div u + compressibility p = 0. In 2D it is plane strain. The compressibility is the inverse of
/// the bulk modulus, 3 (1 - 2 nu) / E, and may be zero.
template <class Mu, class Compressibility>
auto mixed_elasticity(const Mu& mu, const Compressibility& compressibility) {
  using detail::capture_coefficient, detail::CapturedCoefficient;
  return detail::FlowForm<CapturedCoefficient<Mu>, CapturedCoefficient<Compressibility>,
                          detail::Absent>{
      {}, capture_coefficient(mu), capture_coefficient(compressibility), {}, {1, 2.0 / 3}};
}

}  // namespace sumac
