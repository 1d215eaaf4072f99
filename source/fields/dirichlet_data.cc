#include "sumac/fields/dirichlet_data.h"

namespace sumac::detail {

DirichletDofs::DirichletDofs(const SpaceArrays& space, const std::vector<std::string>& groups)
    : index_map(space.index_map) {
  const std::vector<LocalIndex> found = owned_dirichlet_dofs(space, groups);
  require_dirichlet_dofs(space, groups, found.size());
  const std::size_t dim = space.mesh->dim;
  const std::vector<double> nodes = owned_node_coordinates(space);
  std::vector<double> points;
  for (const LocalIndex dof : found) {
    const double* point = &nodes[dof / space.n_components * dim];
    points.insert(points.end(), point, point + dim);
  }
  dofs = upload("dirichlet dofs", found);
  coordinates = upload("dirichlet points", points);
}

}  // namespace sumac::detail
