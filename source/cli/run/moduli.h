#pragma once

// What relates the flux to the gradient: the diffusivity, the viscosity, or Young's modulus and
// Poisson's ratio.

#include "run/pieces.h"
#include "sumac/operators/hooke.h"

namespace sumac::cli {

/// The modulus and Poisson's ratio at any point, for a `quantity`. The ratio is zero except in
/// elasticity.
struct DeviceModuli {
  DeviceSum modulus;
  DeviceSum poisson_ratio;

  template <class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 2> operator()(const Simd<double>& u, const At& at) const {
    return {modulus.at(at, u)[0], poisson_ratio.at(at, u)[0]};
  }
};

struct Moduli {
  explicit Moduli(const Layout& layout)
      : modulus(material_sum(layout, layout.problem.is_elasticity ? "youngs_modulus"
                                     : layout.problem.is_flow     ? "viscosity"
                                                                  : "diffusivity")),
        poisson_ratio(poisson_ratio_sum(layout)) {}

  DeviceModuli on_device() const { return {modulus.on_device(), poisson_ratio.on_device()}; }

  FormulaSum modulus;
  FormulaSum poisson_ratio;
};

/// Lame's constants, where `given` are Young's modulus and Poisson's ratio.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> lame_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  if (!is_plane_stress) return lame_constants(given[0], given[1]);
  const T mu = given[0] / (2 * (1 + given[1]));
  return {2 * mu * given[1] / (1 - given[1]), mu};
}

/// The shear modulus and the compressibility, from Young's modulus and Poisson's ratio, as
/// `mixed_elasticity` takes them. The latter is 1 / (lambda + 2 mu / 3), which in plane stress is
/// positive only for a ratio above -0.5.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> mixed_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  const T nu = given[1];
  const T factor = is_plane_stress ? (1 - nu * nu) / (1 + 2 * nu) : 1 - 2 * nu;
  return {given[0] / (2 * (1 + nu)), 3 * factor / given[0]};
}

}  // namespace sumac::cli
