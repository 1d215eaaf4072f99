#include "sumac/fields/detail/host_fields.h"

#include <cstring>

#include "../base/exchange.h"
#include "../mesh/tensor_grid.h"
#include "../space/boundary_dofs.h"
#include "../space/cell_values.h"
#include "sumac/base/detail/simplex.h"

namespace sumac::detail {

std::vector<double> owned_node_coordinates(const SpaceArrays& space) {
  const MeshArrays& mesh = *space.mesh;
  const int dim = mesh.dim;
  auto geometry = mesh.cell().is_simplex()
                      ? GridEvaluator::on_simplex(dim, mesh.mapping_degree, dim,
                                                  simplex_nodes(dim, space.degree))
                      : GridEvaluator(dim, mesh.mapping_degree, dim, element_nodes(space.degree));
  std::vector<double> coordinates(space.index_map->n_owned() / space.n_components * dim);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    scatter(space, cell, dim, geometry.values(geometry_of(mesh, cell)).data(), coordinates);
  return coordinates;
}

std::vector<LocalIndex> flagged_dofs(const SpaceArrays& space,
                                     const std::vector<std::uint8_t>& flags) {
  // Few flags are set, and memchr passes the others many at a time.
  const std::size_t n_owned = space.index_map->n_owned();
  std::vector<LocalIndex> dofs;
  for (std::size_t dof = 0; dof < n_owned; ++dof) {
    const void* next = std::memchr(&flags[dof], 1, n_owned - dof);
    if (!next) break;
    dof = static_cast<const std::uint8_t*>(next) - flags.data();
    dofs.push_back(dof);
  }
  return dofs;
}

std::vector<LocalIndex> owned_dirichlet_dofs(const SpaceArrays& space,
                                             const BoundaryGroups& groups) {
  if (space.is_discontinuous()) return {};
  const auto dofs_in = [&](const BoundaryGroups& some) {
    return dofs_at(space, places_in(*space.mesh, space.n_components, some));
  };
  const auto without = [](std::vector<LocalIndex> dofs, const auto& is_left_out) {
    dofs.erase(std::remove_if(dofs.begin(), dofs.end(), is_left_out), dofs.end());
    return dofs;
  };
  if (!groups.names().empty())
    return without(flagged_dofs(space, dofs_in(groups)),
                   [&](LocalIndex dof) { return !space.is_dirichlet[dof]; });
  if (groups.excluded().empty()) return flagged_dofs(space, space.is_dirichlet);
  // All Dirichlet DoFs include those of node groups, which the remaining faces do not list.
  const auto is_listed = dofs_in(groups);
  const auto is_excluded = dofs_in(groups.excluded());
  return without(flagged_dofs(space, space.is_dirichlet),
                 [&](LocalIndex dof) { return !is_listed[dof] && is_excluded[dof]; });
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

}  // namespace sumac::detail
