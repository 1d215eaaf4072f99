#pragma once

// The stock forms for mass, Laplace and Helmholtz operators. Each acts on every component alike,
// and needs no update flags but for a vector field on an `AnyElement`. A coefficient is a number,
// `std::cref(variable)`, a `coefficient` or a `PointData`.

#include "sumac/operators/detail/helmholtz_term.h"

namespace sumac {

/// The integral of k grad u . grad v + m u v.
template <class K, class M>
auto helmholtz(const K& k, const M& m) {
  auto stiffness = detail::capture_coefficient(k);
  auto mass = detail::capture_coefficient(m);
  return detail::HelmholtzForm<decltype(stiffness), decltype(mass)>{{}, stiffness, mass};
}

/// The integral of k grad u . grad v.
template <class K = double>
auto laplace(const K& k = 1.0) {
  return helmholtz(k, detail::Absent());
}

/// The integral of m u v.
template <class M = double>
auto mass(const M& m = 1.0) {
  return helmholtz(detail::Absent(), m);
}

}  // namespace sumac
