#include "run/flux_field.h"

#include "space/cell_values.h"
#include "sumac/fields/detail/host_fields.h"
#include "sumac/linalg/vector.h"

namespace sumac::cli {
namespace {

using Flux = std::array<double, 6>;

double value_of(const Formulas& data, const char* key, const Variables& at) {
  const auto found = data.find(key);
  return found == data.end() ? 0 : found->second.expression(at);
}

Flux stress(const Layout& layout, const Formulas& data, const Variables& at,
            const Point<3>* gradient) {
  const double nu = value_of(data, "poisson_ratio", at);
  const double mu = value_of(data, "youngs_modulus", at) / (2 * (1 + nu));
  Matrix<double, 3> H{};
  std::copy_n(gradient, layout.dim, H.entries);
  if (layout.problem.is_plane_stress) H[2][2] = -nu / (1 - nu) * trace(H);
  const auto s = mu * (H + transpose(H) + diagonal_matrix<3>(2 * nu / (1 - 2 * nu) * trace(H)));
  return {s[0][0], s[1][1], s[2][2], s[0][1], s[1][2], s[0][2]};
}

/// Takes local values, and returns the owned ones with the ghosts of all ranks added.
std::vector<double> add_ghosts(const detail::SpaceArrays& space, const std::vector<double>& local) {
  Vector<double> vector(space.index_map);
  if (!local.empty())
    Kokkos::deep_copy(Vector<double>::View(vector.storage().data(), local.size()),
                      detail::HostSpan<const double>(local.data(), local.size()));
  vector.compress();
  return vector.copy_to_host();
}

}  // namespace

std::vector<double> flux_field(const Layout& layout, const detail::SpaceArrays& space,
                               const std::vector<double>& local_values, double time,
                               const detail::SpaceArrays& target) {
  const detail::MeshArrays& mesh = *space.mesh;
  const int dim = mesh.dim;
  const std::size_t n = target.n_components;
  // Points just inside each cell find the right side of a coefficient that jumps.
  auto points_1d = detail::element_nodes(space.degree);
  for (double& x : points_1d) x += 1e-10 * (0.5 - x);
  detail::GridEvaluator geometry(dim, mesh.mapping_degree, dim, points_1d);
  detail::GridEvaluator field(dim, space.degree, space.n_components, points_1d);
  detail::CellReader read(space, local_values);

  std::vector<double> sums(target.index_map->n_local());
  std::vector<double> counts(sums.size());
  std::vector<Matrix<double, 3>> jacobians;
  std::vector<Point<3>> gradients;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const Formulas& data = layout.materials.at(mesh.materials[cell]);
    const double* nodal = read(cell).data();
    const auto& points = geometry.values(detail::geometry_of(mesh, cell));
    detail::compute_jacobians(dim, geometry, detail::geometry_of(mesh, cell), jacobians);
    gradients.clear();
    detail::append_gradients(dim, field, nodal, jacobians, gradients);
    for (std::size_t i = 0; i < jacobians.size(); ++i) {
      const Variables at = variables_at(dim, &points[i * dim], time, nodal[i]);
      Flux flux{};
      if (layout.problem.is_elasticity)
        flux = stress(layout, data, at, &gradients[i * dim]);
      else
        std::copy_n((-value_of(data, "diffusivity", at) * gradients[i]).entries, 3, flux.begin());
      const std::size_t first = target.cell_nodes(cell, i) * n;
      for (std::size_t c = 0; c < n; ++c) {
        sums[first + c] += flux[c];
        ++counts[first + c];
      }
    }
  }
  sums = add_ghosts(target, sums);
  counts = add_ghosts(target, counts);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] /= counts[i];
  return detail::to_local_values(target, sums);
}

}  // namespace sumac::cli
