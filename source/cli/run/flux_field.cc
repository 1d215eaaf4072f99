#include "run/flux_field.h"

#include "sumac/fields/detail/nodal_average.h"

namespace sumac::cli {
namespace {

/// The flux or the stress in one material.
struct FluxAtPoint {
  using Pack = Simd<double>;

  /// A null `code` stands for the constant.
  struct Coefficient {
    const Instruction* code;
    int size;
    double constant;
  };

  int dim;
  bool is_elasticity;
  bool is_plane_stress;
  double time;
  /// The diffusivity, or Young's modulus and Poisson's ratio.
  Coefficient coefficients[2];

  SUMAC_FUNCTION Tensor<Pack, 6> operator()(const detail::FieldPoint& at) const {
    Pack values[2] = {coefficients[0].constant, coefficients[1].constant};
    SUMAC_NO_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (!coefficients[i].code) continue;
      const auto x = at.position();
      const Pack variables[n_variables] = {x[0], x[1], x[2], time, at.value(0)};
      values[i] = interpret(coefficients[i].code, coefficients[i].size, variables);
    }
    if (!is_elasticity) {
      const auto flux = -values[0] * at.gradient(0);
      return {flux[0], flux[1], flux[2], 0, 0, 0};
    }
    const Pack nu = values[1];
    const Pack mu = values[0] / (2 * (1 + nu));
    Matrix<Pack, 3> H{at.gradient(0), at.gradient(1), {}};
    if (dim == 3) H[2] = at.gradient(2);
    if (is_plane_stress) H[2][2] = -nu / (1 - nu) * trace(H);
    const auto s = mu * (H + transpose(H) + diagonal_matrix<3>(2 * nu / (1 - 2 * nu) * trace(H)));
    return {s[0][0], s[1][1], s[2][2], s[0][1], s[1][2], s[0][2]};
  }
};

}  // namespace

Vector<double> flux_field(const Layout& layout, const detail::SpaceArrays& space,
                          const Vector<double>& u, double time, const detail::SpaceArrays& target) {
  const Problem& problem = layout.problem;
  std::vector<detail::DeviceArray<Instruction>> programs;
  std::map<int, FluxAtPoint> by_material;
  for (const auto& entry : layout.materials) {
    const auto coefficient = [&](const char* key) -> FluxAtPoint::Coefficient {
      const auto found = entry.second.find(key);
      if (found == entry.second.end()) return {};
      const Expression& expression = found->second.expression;
      if (expression.is_constant()) return {nullptr, 0, expression()};
      const auto& code = programs.emplace_back(detail::upload("code", expression.code()));
      return {code.data(), static_cast<int>(code.size()), 0};
    };
    by_material[entry.first] = {
        layout.dim,
        problem.is_elasticity,
        problem.is_plane_stress,
        time,
        {coefficient(problem.is_elasticity ? "youngs_modulus" : "diffusivity"),
         coefficient("poisson_ratio")}};
  }
  return detail::nodal_average(space, u, target, [&](int material, const detail::NodalSums& sums) {
    detail::add_to_nodes(sums, by_material.at(material));
  });
}

}  // namespace sumac::cli
