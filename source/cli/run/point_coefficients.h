#pragma once

#include <map>

#include "problem/layout.h"
#include "sumac/fields/detail/nodal_average.h"

namespace sumac::cli {

/// The diffusivity, or Young's modulus and Poisson's ratio, of one material at any point.
struct PointCoefficients {
  using Pack = Simd<double>;

  /// A null `code` stands for the constant.
  struct Coefficient {
    const Instruction* code;
    int size;
    double constant;
  };

  double time;
  Coefficient coefficients[2];

  SUMAC_FUNCTION Tensor<Pack, 2> operator()(const detail::FieldPoint& at) const {
    Tensor<Pack, 2> values{coefficients[0].constant, coefficients[1].constant};
    SUMAC_NO_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (!coefficients[i].code) continue;
      const auto x = at.position();
      const Pack variables[n_variables] = {x[0], x[1], x[2], time, at.value(0)};
      values[i] = interpret(coefficients[i].code, coefficients[i].size, variables);
    }
    return values;
  }
};

/// Keeps the formulas of all materials on the device.
class MaterialCoefficients {
 public:
  MaterialCoefficients(const Layout& layout, double time);

  const PointCoefficients& of(int material) const { return by_material_.at(material); }

 private:
  std::vector<detail::DeviceArray<Instruction>> programs_;
  std::map<int, PointCoefficients> by_material_;
};

}  // namespace sumac::cli
