#pragma once

#include "sumac/physics/detail/elasticity_form.h"
#include "sumac/physics/physics.h"

namespace sumac {

/// The constants of an isotropic material.
struct Lame {
  double lambda;
  double mu;
};

/// Throws an InputError unless the modulus is positive, and the ratio between -1 and 1/2.
Lame lame(double youngs_modulus, double poisson_ratio);

/// The integral of lambda div u div v + 2 mu eps(u) : eps(v) + m u . v, which in 2D is plane
/// strain. A coefficient is a number, `std::cref(variable)`, a `coefficient` or a `PointData`.
template <class Lambda, class Mu, class M>
auto elasticity(const Lambda& lambda, const Mu& mu, const M& m) {
  using detail::capture_coefficient, detail::CapturedCoefficient;
  return detail::ElasticityForm<CapturedCoefficient<Lambda>, CapturedCoefficient<Mu>,
                                CapturedCoefficient<M>>{
      {}, capture_coefficient(lambda), capture_coefficient(mu), capture_coefficient(m)};
}

/// The elasticity form without the mass term m u . v.
template <class Lambda, class Mu>
auto elasticity(const Lambda& lambda, const Mu& mu) {
  return elasticity(lambda, mu, detail::Absent());
}

inline auto elasticity(const Lame& material) { return elasticity(material.lambda, material.mu); }

}  // namespace sumac
