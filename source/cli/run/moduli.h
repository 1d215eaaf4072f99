#pragma once

// What relates the flux to the gradient: the diffusivity, or Young's modulus and Poisson's ratio.

#include "run/pieces.h"
#include "sumac/operators/hooke.h"

namespace sumac::cli {

/// Both at any point, for a `quantity`. The second is zero for diffusion.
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
      : modulus(
            material_sum(layout, layout.problem.is_elasticity ? "youngs_modulus" : "diffusivity")),
        poisson_ratio(material_sum(layout, "poisson_ratio", -1, 0.5)) {}

  DeviceModuli on_device() const { return {modulus.on_device(), poisson_ratio.on_device()}; }

  FormulaSum modulus;
  FormulaSum poisson_ratio;
};

/// Lame's constants for Young's modulus and Poisson's ratio. Plane stress is plane strain with
/// E (1 + 2 nu) / (1 + nu)^2 in place of E, and nu / (1 + nu) in place of nu.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> lame_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  if (!is_plane_stress) return lame_constants(given[0], given[1]);
  const T ratio = given[1] / (1 + given[1]);
  return lame_constants<T>(given[0] * (1 - ratio * ratio), ratio);
}

}  // namespace sumac::cli
