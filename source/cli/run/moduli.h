#pragma once

// What relates the flux to the gradient: the diffusivity, the viscosity, or Young's modulus and
// Poisson's ratio.

#include "run/pieces.h"
#include "sumac/operators/hooke.h"

namespace sumac::cli {

/// Both at any point, for a `quantity`. The second is zero but for elasticity.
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

/// `given` are Young's modulus and Poisson's ratio. Plane stress is plane strain with
/// E (1 + 2 nu) / (1 + nu)^2 in place of E, and nu / (1 + nu) in place of nu.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> as_plane_strain(const Tensor<T, 2>& given, bool is_plane_stress) {
  if (!is_plane_stress) return given;
  const T ratio = given[1] / (1 + given[1]);
  return {given[0] * (1 - ratio * ratio), ratio};
}

/// Lame's constants for the same.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> lame_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  const Tensor<T, 2> moduli = as_plane_strain(given, is_plane_stress);
  return lame_constants(moduli[0], moduli[1]);
}

/// The shear modulus and the compressibility, as `mixed_elasticity` takes them.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> mixed_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  const Tensor<T, 2> moduli = as_plane_strain(given, is_plane_stress);
  return {moduli[0] / (2 * (1 + moduli[1])), 3 * (1 - 2 * moduli[1]) / moduli[0]};
}

}  // namespace sumac::cli
