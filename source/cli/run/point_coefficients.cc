#include "run/point_coefficients.h"

#include "run/to_device.h"

namespace sumac::cli {
namespace {

const Expression& coefficient_of(const Layout& layout, int material, int i) {
  static const Expression zero;
  const char* first = layout.problem.is_elasticity ? "youngs_modulus" : "diffusivity";
  const Formulas& data = layout.materials.at(material);
  const auto found = data.find(i == 0 ? first : "poisson_ratio");
  return found == data.end() ? zero : found->second.expression;
}

}  // namespace

MaterialCoefficients::MaterialCoefficients(const Layout& layout) {
  std::vector<MaterialFormulas> materials;
  std::vector<Instruction> code;
  for (const auto& entry : layout.materials) {
    MaterialFormulas& material = materials.emplace_back();
    material.tag = entry.first;
    for (int i = 0; i < 2; ++i) {
      const Expression& expression = coefficient_of(layout, material.tag, i);
      if (expression.is_constant()) {
        material.constants[i] = expression();
        continue;
      }
      material.starts[i] = static_cast<int>(code.size());
      material.sizes[i] = static_cast<int>(expression.code().size());
      code.insert(code.end(), expression.code().begin(), expression.code().end());
    }
  }
  materials_ = to_device(materials);
  code_ = to_device(code);
}

Tensor<double, 2> coefficients_at(const Layout& layout, int material, const Variables& at) {
  return {coefficient_of(layout, material, 0)(at), coefficient_of(layout, material, 1)(at)};
}

}  // namespace sumac::cli
