#include "run/flux_field.h"

#include "run/point_coefficients.h"

namespace sumac::cli {
namespace {

/// The flux or the stress in one material.
struct FluxAtPoint {
  using Pack = Simd<double>;

  int dim;
  bool is_elasticity;
  bool is_plane_stress;
  PointCoefficients coefficients;

  SUMAC_FUNCTION Tensor<Pack, 6> operator()(const detail::FieldPoint& at) const {
    const auto values = coefficients(at);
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
  const MaterialCoefficients coefficients(layout, time);
  return detail::nodal_average(space, u, target, [&](int material, const detail::NodalSums& sums) {
    detail::add_to_nodes(sums, FluxAtPoint{layout.dim, problem.is_elasticity,
                                           problem.is_plane_stress, coefficients.of(material)});
  });
}

}  // namespace sumac::cli
