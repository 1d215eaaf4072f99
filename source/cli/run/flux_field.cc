#include "run/flux_field.h"

#include <algorithm>
#include <cfloat>

#include "run/moduli.h"
#include "sumac/physics/nodal_average.h"

namespace sumac::cli {
namespace {

/// `given` are Young's modulus and Poisson's ratio.
template <class T, int dim>
SUMAC_FUNCTION Tensor<T, 6> stress_entries(const Tensor<T, 2>& given, bool is_plane_stress,
                                           const Matrix<T, dim>& grad_u) {
  Matrix<T, 3> gradient{};
  for (int c = 0; c < dim; ++c)
    for (int d = 0; d < dim; ++d) gradient[c][d] = grad_u[c][d];
  const Tensor<T, 2> lame = lame_in_plane(given, is_plane_stress);
  const Matrix<T, 3> s = hooke(lame[0], lame[1], gradient);
  return {s[0][0], s[1][1], is_plane_stress ? T(0) : s[2][2], s[0][1], s[1][2], s[0][2]};
}

struct FluxQuantity {
  DeviceModuli coefficients;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Gradient operator()(const U& u, const Gradient& grad_u, const At& at) const {
    return -coefficients(u, at)[0] * grad_u;
  }
};

struct StressQuantity {
  DeviceModuli coefficients;
  bool is_plane_stress;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 6> operator()(const U& /*u*/, const Gradient& grad_u,
                                                    const At& at) const {
    return stress_entries(coefficients(0, at), is_plane_stress, grad_u);
  }
};

struct VonMisesAtNodes {
  const double* stresses;
  double* results;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    const double* s = stresses + 6 * node;
    const Tensor<double, 6> parts{s[0] - s[1], s[1] - s[2], s[2] - s[0], s[3], s[4], s[5]};
    // The squares are taken relative to this, so that they neither overflow nor vanish.
    double scale = 1e-300;
    for (int i = 0; i < 6; ++i) scale += std::abs(parts[i]);
    const Tensor<double, 6> scaled = parts / scale;
    double sum = 0;
    for (int i = 0; i < 6; ++i) sum += (i < 3 ? 0.5 : 3.0) * scaled[i] * scaled[i];
    results[node] = scale * std::sqrt(sum);
  }
};

}  // namespace

template <int dim>
std::vector<double> flux_at(const Layout& layout, const PointLocation<dim>& location,
                            const PointValues<dim>& u, std::size_t point, double time) {
  // A coefficient that jumps on a face must come from the same side as the gradient.
  const double rounding = 16 * DBL_EPSILON * norm(location.nearest) / location.cell_diameter;
  const double nudge = std::clamp(rounding, 1e-10, 0.1);
  const Point<dim> x = location.nearest + nudge * (location.cell_center - location.nearest);
  const Variables at = variables_at(dim, x.entries, time, u.value(point));
  const Formulas& data = layout.materials.at(location.material);
  const auto value_of = [&](const char* key) {
    const auto found = data.find(key);
    return found == data.end() ? 0 : found->second.expression(at);
  };
  if (!layout.problem.is_elasticity) {
    const Tensor<double, dim> flux = -value_of("diffusivity") * u.gradient(point);
    return {flux.entries, flux.entries + dim};
  }
  const Tensor<double, 2> given{value_of("youngs_modulus"), value_of("poisson_ratio")};
  Matrix<double, dim> grad_u;
  for (int c = 0; c < dim; ++c) grad_u[c] = u.gradient(point, c);
  const Tensor<double, 6> stress = stress_entries(given, layout.problem.is_plane_stress, grad_u);
  return {stress.entries, stress.entries + 6};
}

template <int dim>
PictureFields<dim>::PictureFields(const Layout& layout, const FunctionSpace<dim>& space)
    : layout_(layout),
      space_(space),
      flux_space_(space.mesh(), space.degree(), layout.problem.is_elasticity ? 6 : dim) {
  if (layout.problem.is_elasticity) scalar_space_.emplace(space.mesh(), space.degree());
}

template <int dim>
std::vector<OutputField> PictureFields<dim>::operator()(double time,
                                                        const Vector<double>& u) const {
  const Moduli coefficients(layout_);
  if (!scalar_space_) {
    const FluxQuantity flux_of{coefficients.on_device()};
    const Vector<double> flux = nodal_average(space_, quantity(flux_of), flux_space_, u, time);
    return {{"u", space_, u}, {"flux", flux_space_, flux}};
  }
  const StressQuantity stress_of{coefficients.on_device(), layout_.problem.is_plane_stress};
  const Vector<double> stress =
      nodal_average<dim>(space_, quantity(stress_of), flux_space_, u, time);
  Vector<double> von_mises(scalar_space_->index_map());
  Kokkos::parallel_for("von_mises", Kokkos::RangePolicy<ExecutionSpace>(0, von_mises.view().size()),
                       VonMisesAtNodes{stress.view().data(), von_mises.view().data()});
  return {
      {"u", space_, u}, {"stress", flux_space_, stress}, {"von_mises", *scalar_space_, von_mises}};
}

template std::vector<double> flux_at(const Layout&, const PointLocation<2>&, const PointValues<2>&,
                                     std::size_t, double);
template std::vector<double> flux_at(const Layout&, const PointLocation<3>&, const PointValues<3>&,
                                     std::size_t, double);
template class PictureFields<2>;
template class PictureFields<3>;

}  // namespace sumac::cli
