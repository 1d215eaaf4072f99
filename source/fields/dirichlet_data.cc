#include "sumac/fields/dirichlet_data.h"

#include "sumac/fields/detail/nodes.h"

namespace sumac::detail {

DirichletDofs::DirichletDofs(const SpaceArrays& space, const BoundaryGroups& groups)
    : index_map(space.index_map) {
  const std::vector<LocalIndex> found = owned_dirichlet_dofs(space, groups);
  require_dirichlet_dofs(space, groups, found.size());
  std::vector<LocalIndex> nodes = found;
  for (LocalIndex& node : nodes) node /= space.n_components;
  dofs = upload("dirichlet dofs", found);
  coordinates = OwnedNodes(space).coordinates(nodes);
}

}  // namespace sumac::detail
