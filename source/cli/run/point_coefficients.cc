#include "run/point_coefficients.h"

namespace sumac::cli {

MaterialCoefficients::MaterialCoefficients(const Layout& layout, double time) {
  for (const auto& entry : layout.materials) {
    const auto coefficient = [&](const char* key) -> PointCoefficients::Coefficient {
      const auto found = entry.second.find(key);
      if (found == entry.second.end()) return {};
      const Expression& expression = found->second.expression;
      if (expression.is_constant()) return {nullptr, 0, expression()};
      const auto& code = programs_.emplace_back(detail::upload("code", expression.code()));
      return {code.data(), static_cast<int>(code.size()), 0};
    };
    by_material_[entry.first] = {
        time,
        {coefficient(layout.problem.is_elasticity ? "youngs_modulus" : "diffusivity"),
         coefficient("poisson_ratio")}};
  }
}

}  // namespace sumac::cli
