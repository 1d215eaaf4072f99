#include "run/flux_field.h"

#include <algorithm>
#include <cfloat>

#include "run/moduli.h"
#include "sumac/physics/nodal_average.h"

namespace sumac::cli {
namespace {

/// `given` are Young's modulus and Poisson's ratio. In the mixed formulation, this leaves out the
/// pressure.
template <class T, int dim>
SUMAC_FUNCTION Tensor<T, 6> stress_entries(const Tensor<T, 2>& given, bool is_plane_stress,
                                           bool is_mixed, const Matrix<T, dim>& grad_u) {
  Matrix<T, 3> gradient{};
  for (int c = 0; c < dim; ++c)
    for (int d = 0; d < dim; ++d) gradient[c][d] = grad_u[c][d];
  const T mu = mixed_in_plane(given, is_plane_stress)[0];
  const Tensor<T, 2> lame =
      is_mixed ? Tensor<T, 2>{-2 * mu / 3, mu} : lame_in_plane(given, is_plane_stress);
  const Matrix<T, 3> s = hooke(lame[0], lame[1], gradient);
  return {s[0][0], s[1][1], is_plane_stress ? T(0) : s[2][2], s[0][1], s[1][2], s[0][2]};
}

SUMAC_FUNCTION void add_pressure(double* stress, double pressure, bool is_plane_stress) {
  for (int d = 0; d < (is_plane_stress ? 2 : 3); ++d) stress[d] -= pressure;
}

struct ValueItself {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& /*at*/) const {
    return u;
  }
};

struct PressureAtNodes {
  const double* pressures;
  bool is_plane_stress;
  double* stresses;

  SUMAC_FUNCTION void operator()(std::size_t node) const {
    add_pressure(stresses + 6 * node, pressures[node], is_plane_stress);
  }
};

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
  bool is_mixed;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 6> operator()(const U& /*u*/, const Gradient& grad_u,
                                                    const At& at) const {
    return stress_entries(coefficients(0, at), is_plane_stress, is_mixed, grad_u);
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
                            const PointStates<dim>& state, std::size_t point, double time) {
  const Problem& problem = layout.problem;
  const PointValues<dim>& u = state.u;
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
  if (!problem.is_elasticity) {
    const Tensor<double, dim> flux = -value_of("diffusivity") * u.gradient(point);
    return {flux.entries, flux.entries + dim};
  }
  const Tensor<double, 2> given{value_of("youngs_modulus"), value_of("poisson_ratio")};
  Matrix<double, dim> grad_u;
  for (int c = 0; c < dim; ++c) grad_u[c] = u.gradient(point, c);
  Tensor<double, 6> stress =
      stress_entries(given, problem.is_plane_stress, problem.has_pressure, grad_u);
  if (problem.has_pressure)
    add_pressure(stress.entries, state.pressure.value(point), problem.is_plane_stress);
  return {stress.entries, stress.entries + 6};
}

template <int dim>
PictureFields<dim>::PictureFields(const Layout& layout, const Spaces<dim>& spaces)
    : layout_(layout), spaces_(spaces) {
  const Problem& problem = layout.problem;
  const Mesh<dim>& mesh = spaces.u.mesh();
  if (!problem.is_flow) flux_space_.emplace(mesh, problem.degree, problem.is_elasticity ? 6 : dim);
  if (problem.is_elasticity) scalar_space_.emplace(mesh, problem.degree);
}

template <int dim>
std::vector<OutputField> PictureFields<dim>::operator()(double time,
                                                        const Vector<double>& state) const {
  if (layout_.problem.is_elasticity) return of_elasticity(time, state);
  const Vector<double>& u = state.block(0);
  if (!flux_space_) return {{"u", spaces_.u, u}, {"pressure", spaces_.pressure(), state.block(1)}};
  const Moduli coefficients(layout_);
  const FluxQuantity flux_of{coefficients.on_device()};
  const Vector<double> flux = nodal_average(*flux_space_, spaces_.u, quantity(flux_of), u, time);
  return {{"u", spaces_.u, u}, {"flux", *flux_space_, flux}};
}

template <int dim>
std::vector<OutputField> PictureFields<dim>::of_elasticity(double time,
                                                           const Vector<double>& state) const {
  const Problem& problem = layout_.problem;
  const FunctionSpace<dim>& tensors = flux_space_.value();
  const FunctionSpace<dim>& scalars = scalar_space_.value();
  const Vector<double>& u = state.block(0);
  const Moduli coefficients(layout_);
  const StressQuantity stress_of{coefficients.on_device(), problem.is_plane_stress,
                                 problem.has_pressure};
  Vector<double> stress = nodal_average<dim>(tensors, spaces_.u, quantity(stress_of), u, time);
  Vector<double> von_mises(scalars.index_map());
  const Kokkos::RangePolicy<ExecutionSpace> nodes(0, von_mises.view().size());
  if (problem.has_pressure) {
    const Vector<double> pressure =
        nodal_average(scalars, spaces_.pressure(), quantity(ValueItself()), state.block(1));
    Kokkos::parallel_for(
        "add_pressure", nodes,
        PressureAtNodes{pressure.view().data(), problem.is_plane_stress, stress.view().data()});
    ExecutionSpace().fence();
  }
  Kokkos::parallel_for("von_mises", nodes,
                       VonMisesAtNodes{stress.view().data(), von_mises.view().data()});
  return {{"u", spaces_.u, u}, {"stress", tensors, stress}, {"von_mises", scalars, von_mises}};
}

template std::vector<double> flux_at(const Layout&, const PointLocation<2>&, const PointStates<2>&,
                                     std::size_t, double);
template std::vector<double> flux_at(const Layout&, const PointLocation<3>&, const PointStates<3>&,
                                     std::size_t, double);
template class PictureFields<2>;
template class PictureFields<3>;

}  // namespace sumac::cli
