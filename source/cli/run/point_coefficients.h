#pragma once

// The diffusivity, or Young's modulus and Poisson's ratio, at any point.

#include "problem/layout.h"
#include "sumac/base/simd.h"
#include "sumac/operators/hooke.h"

namespace sumac::cli {

/// The two coefficients of one material. The second is zero for diffusion.
struct MaterialFormulas {
  int tag;
  /// Both programs are parts of one list. A size of zero stands for the constant.
  int starts[2];
  int sizes[2];
  double constants[2];
};

/// The coefficients of all materials, for a `quantity`.
struct PointCoefficients {
  using Pack = Simd<double>;

  /// In ascending order of their tags.
  const MaterialFormulas* materials;
  int n_materials;
  const Instruction* code;

  template <class At>
  SUMAC_FUNCTION Tensor<Pack, 2> operator()(const Pack& u, const At& at) const {
    const Pack tags = n_materials == 1 ? Pack(materials[0].tag) : at.material();
    const int n_lanes = n_materials == 1 ? 1 : Pack::width;
    Tensor<Pack, 2> values{};
    for (int lane = 0; lane < n_lanes; ++lane) {
      if (lane > 0 && tags[lane] == tags[lane - 1]) continue;
      const MaterialFormulas& material = find(tags[lane]);
      for (int i = 0; i < 2; ++i) {
        Pack value = material.constants[i];
        if (material.sizes[i] > 0) {
          Pack variables[n_variables] = {0, 0, 0, at.time(), u};
          const auto x = at.point();
          for (int d = 0; d < At::dim; ++d) variables[d] = x[d];
          value = interpret(code + material.starts[i], material.sizes[i], variables);
        }
        values[i] = select(tags == material.tag, value, values[i]);
      }
    }
    return values;
  }

  SUMAC_FUNCTION const MaterialFormulas& find(double tag) const {
    int first = 0;
    for (int last = n_materials - 1; first < last;) {
      const int middle = (first + last) / 2;
      if (materials[middle].tag < tag)
        first = middle + 1;
      else
        last = middle;
    }
    return materials[first];
  }
};

/// Keeps the formulas of all materials on the device.
class MaterialCoefficients {
 public:
  explicit MaterialCoefficients(const Layout& layout);

  PointCoefficients at_points() const {
    return {materials_.data(), static_cast<int>(materials_.size()), code_.data()};
  }

 private:
  Kokkos::View<MaterialFormulas*, MemorySpace> materials_;
  Kokkos::View<Instruction*, MemorySpace> code_;
};

/// The same two coefficients on the host.
Tensor<double, 2> coefficients_at(const Layout& layout, int material, const Variables& at);

/// Lame's constants for Young's modulus and Poisson's ratio. Plane stress is plane strain with
/// E (1 + 2 nu) / (1 + nu)^2 in place of E, and nu / (1 + nu) in place of nu.
template <class T>
SUMAC_FUNCTION Tensor<T, 2> lame_in_plane(const Tensor<T, 2>& given, bool is_plane_stress) {
  if (!is_plane_stress) return lame_constants(given[0], given[1]);
  const T ratio = given[1] / (1 + given[1]);
  return lame_constants<T>(given[0] * (1 - ratio * ratio), ratio);
}

}  // namespace sumac::cli
