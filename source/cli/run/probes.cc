#include "run/probes.h"

#include "space/cell_values.h"
#include "sumac/base/log.h"
#include "sumac/fields/detail/field.h"

namespace sumac::cli {
namespace {

detail::GridEvaluator evaluator_at(const Point<3>& xi, int dim, int degree, int n_components) {
  const std::array<std::vector<double>, 3> points{{{xi[0]}, {xi[1]}, {xi[2]}}};
  return {dim, degree, n_components, points};
}

/// Whether the point is in the box around a cell's nodes, with a margin for curved sides.
bool is_near(const detail::MeshArrays& mesh, const double* nodes, const std::vector<double>& x) {
  const int n_nodes = detail::power(mesh.mapping_degree + 1, mesh.dim);
  for (int d = 0; d < mesh.dim; ++d) {
    double least = nodes[d];
    double most = nodes[d];
    for (int i = 1; i < n_nodes; ++i) {
      least = std::min(least, nodes[i * mesh.dim + d]);
      most = std::max(most, nodes[i * mesh.dim + d]);
    }
    if (std::abs(2 * x[d] - least - most) > 1.5 * (most - least)) return false;
  }
  return true;
}

/// The reference coordinates of a point in a cell, by Newton's method.
std::optional<Point<3>> locate(const detail::MeshArrays& mesh, const double* nodes,
                               const std::vector<double>& x) {
  constexpr double tolerance = 1e-6;
  Point<3> xi{0.5, 0.5, 0.5};
  std::vector<Matrix<double, 3>> jacobians;
  for (int iteration = 0; iteration < 30; ++iteration) {
    auto geometry = evaluator_at(xi, mesh.dim, mesh.mapping_degree, mesh.dim);
    const auto& reached = geometry.values(nodes);
    Point<3> miss{};
    for (int d = 0; d < mesh.dim; ++d) miss[d] = x[d] - reached[d];
    detail::compute_jacobians(mesh.dim, geometry, nodes, jacobians);
    const Point<3> step = inverse(jacobians[0]) * miss;
    for (int d = 0; d < mesh.dim; ++d) xi[d] = std::clamp(xi[d] + step[d], 0.0, 1.0);
    // A point outside keeps the step long, as the iterate cannot follow it.
    if (norm(step) < tolerance) return xi;
  }
  return {};
}

}  // namespace

Probes::Probes(const std::vector<Numbers>& points, const detail::MeshArrays& mesh, MPI_Comm comm) {
  const LogEvent event("probes");
  for (const Numbers& point : points) {
    Probe probe{point.setting.key, {}, {}};
    for (std::size_t cell = 0; cell < mesh.n_cells && !probe.cell; ++cell) {
      const double* nodes = detail::geometry_of(mesh, cell);
      if (!is_near(mesh, nodes, point.values)) continue;
      if (const auto xi = locate(mesh, nodes, point.values)) probe = {probe.name, cell, *xi};
    }
    const double owner = mpi::min(comm, probe.cell ? mpi::rank(comm) : mpi::size(comm));
    if (owner == mpi::size(comm)) point.setting.refuse("This probe is outside the mesh. Move it.");
    if (owner != mpi::rank(comm)) probe.cell.reset();
    probes_.push_back(probe);
  }
}

NamedComponents Probes::read(const detail::SpaceArrays& space, const Vector<double>& u) const {
  const LogEvent event("probes");
  NamedComponents result;
  for (const Probe& probe : probes_) {
    Components values(space.n_components);
    if (probe.cell) values = detail::values_in_cell(space, u, *probe.cell, probe.xi);
    mpi::sum(space.index_map->communicator(), values.data(), space.n_components);
    result.emplace_back(probe.name, values);
  }
  return result;
}

}  // namespace sumac::cli
