#pragma once

#include "sumac/base/simd.h"
#include "sumac/base/tensor.h"

namespace sumac::bench {

/// An exact solution: a wave of density that drifts at a constant velocity and pressure.
template <class T>
SUMAC_FUNCTION Tensor<T, 5> density_wave(const Tensor<T, 3>& x, const T& time) {
  constexpr double v[3] = {0.5, 0.25, 0.125};
  const T density = 1 + 0.2 * sin(x[0] + 2 * x[1] + 3 * x[2] - (v[0] + 2 * v[1] + 3 * v[2]) * time);
  const T energy = 2.5 + 0.5 * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) * density;
  return {density, v[0] * density, v[1] * density, v[2] * density, energy};
}

/// Euler's equations for the density, the momentum and the energy of an ideal gas, with the
/// `density_wave` outside. A state costs one division, and a point of a face one square root.
struct EulerLaw {
  static constexpr double heat_ratio = 1.4;

  template <class T>
  struct Primitives {
    Tensor<T, 3> velocity;
    T pressure;
    /// The square of the flow's speed plus the square of the speed of sound.
    T squared_speed;
  };

  template <class T>
  static SUMAC_FUNCTION Primitives<T> primitives(const Tensor<T, 5>& u) {
    const T volume = 1 / u[0];
    const Tensor<T, 3> momentum{u[1], u[2], u[3]};
    const Tensor<T, 3> velocity = volume * momentum;
    const T twice_kinetic = dot(momentum, velocity);
    const T pressure = (heat_ratio - 1) * (u[4] - 0.5 * twice_kinetic);
    return {velocity, pressure, volume * (twice_kinetic + heat_ratio * pressure)};
  }

  template <class T, class At>
  SUMAC_FUNCTION auto flux(const Tensor<T, 5>& u, const At& /*at*/) const {
    const auto gas = primitives(u);
    const Tensor<T, 3> back = -gas.velocity;
    Matrix<T, 5, 3> result;
    for (int c = 0; c < 4; ++c) result[c] = u[c] * back;
    for (int d = 0; d < 3; ++d) result[1 + d][d] -= gas.pressure;
    result[4] = (u[4] + gas.pressure) * back;
    return result;
  }

  /// The mean of both sides' fluxes, and a penalty on the jump. Apart from the pressure terms, the
  /// sum is a scalar multiple of each side's state.
  template <class T, class At>
  SUMAC_FUNCTION auto numerical_flux(const Tensor<T, 5>& u_inner, const Tensor<T, 5>& u_outer,
                                     const At& at) const {
    const auto inner = primitives(u_inner);
    const auto outer = primitives(u_outer);
    const auto normal = at.normal();
    const T from_inner = -0.5 * dot(inner.velocity, normal);
    const T from_outer = -0.5 * dot(outer.velocity, normal);
    const T penalty = 0.25 * sqrt(max(inner.squared_speed, outer.squared_speed));
    const T pressure = 0.5 * (inner.pressure + outer.pressure);
    Tensor<T, 5> result = (from_inner - penalty) * u_inner + (from_outer + penalty) * u_outer;
    for (int d = 0; d < 3; ++d) result[1 + d] -= pressure * normal[d];
    result[4] += from_inner * inner.pressure + from_outer * outer.pressure;
    return result;
  }

  template <class T, class At>
  SUMAC_FUNCTION auto boundary_flux(const Tensor<T, 5>& u, const At& at) const {
    return numerical_flux(u, density_wave(at.point(), at.time()), at);
  }
};

}  // namespace sumac::bench
