#include "sumac/fields/detail/host_fields.h"

#include <cmath>

#include "../base/exchange.h"
#include "../mesh/tensor_grid.h"
#include "../space/boundary_dofs.h"
#include "../space/cell_values.h"

namespace sumac::detail {

std::vector<double> owned_node_coordinates(const SpaceArrays& space) {
  const MeshArrays& mesh = *space.mesh;
  GridEvaluator geometry(mesh.dim, mesh.mapping_degree, mesh.dim, element_nodes(space.degree));
  std::vector<double> coordinates(space.index_map->n_owned() / space.n_components * mesh.dim);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    scatter(space, cell, mesh.dim, geometry.values(geometry_of(mesh, cell)).data(), coordinates);
  return coordinates;
}

std::vector<LocalIndex> owned_dirichlet_dofs(const SpaceArrays& space,
                                             const std::vector<std::string>& groups) {
  const auto is_on_groups =
      groups.empty() ? space.is_dirichlet
                     : dofs_on_faces(space, selected_faces(*space.mesh, space.n_components,
                                                           dirichlet(groups)));
  std::vector<LocalIndex> dofs;
  for (LocalIndex dof = 0; dof < space.index_map->n_owned(); ++dof)
    if (space.is_dirichlet[dof] && is_on_groups[dof]) dofs.push_back(dof);
  return dofs;
}

std::vector<double> to_local_values(const SpaceArrays& space, std::vector<double> owned_values) {
  require_values(*space.index_map, owned_values.size(), space.index_map->n_owned());
  std::vector<double> values = std::move(owned_values);

  import_ghosts(*space.index_map, values);
  const Constraints& constraints = space.constraints;
  const std::size_t n = space.n_components;
  for (std::size_t row = 0; row < constraints.offsets.size(); ++row) {
    double sum = constraints.offsets[row];
    for (auto k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k)
      sum += constraints.weights[k] * values[constraints.masters[k]];
    values[constraints.nodes[row / n] * n + row % n] = sum;
  }
  return values;
}

Integrals integrate(const SpaceArrays& space, const std::vector<double>& local_values,
                    const HostFunction& exact_value, const HostFunction& exact_gradient) {
  const MeshArrays& mesh = *space.mesh;
  const int dim = mesh.dim;
  const int n = space.n_components;
  const Rule rule = gauss_rule(space.degree + 2);
  const auto weights = grid_weights(dim, rule.weights);
  GridEvaluator geometry(dim, mesh.mapping_degree, dim, rule.points);
  GridEvaluator field(dim, space.degree, n, rule.points);
  CellReader read(space, local_values);

  std::vector<Matrix<double, 3>> jacobians;
  std::vector<Point<3>> gradients;
  std::vector<double> exact(n);
  std::vector<double> exact_slopes(n * dim);
  // The integrals of the components, and then the squares of the two norms.
  std::vector<double> sums(n + 2);
  const auto add_cell = [&](std::size_t cell) {
    const double* nodal = read(cell).data();
    const auto& values = field.values(nodal);
    const auto& points = geometry.values(geometry_of(mesh, cell));
    compute_jacobians(dim, geometry, geometry_of(mesh, cell), jacobians);
    gradients.clear();
    append_gradients(dim, field, nodal, jacobians, gradients);

    std::vector<double> cell_sums(n + 2);
    for (std::size_t q = 0; q < weights.size(); ++q) {
      if (exact_value) exact_value(&points[q * dim], exact.data());
      if (exact_gradient) exact_gradient(&points[q * dim], exact_slopes.data());
      const double JxW = weights[q] * determinant(jacobians[q]);
      for (int c = 0; c < n; ++c) {
        const double value = values[q * n + c] - exact[c];
        Point<3> gradient = gradients[q * n + c];
        for (int d = 0; d < dim; ++d) gradient[d] -= exact_slopes[c * dim + d];
        cell_sums[c] += JxW * value;
        cell_sums[n] += JxW * value * value;
        cell_sums[n + 1] += JxW * dot(gradient, gradient);
      }
    }
    for (int k = 0; k < n + 2; ++k) sums[k] += cell_sums[k];
  };

  MPI_Comm comm = space.index_map->communicator();
  mpi::fail_together(comm, [&] {
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) add_cell(cell);
  });
  mpi::sum(comm, sums.data(), n + 2);
  return {{sums.begin(), sums.begin() + n}, std::sqrt(sums[n]), std::sqrt(sums[n + 1])};
}

}  // namespace sumac::detail
