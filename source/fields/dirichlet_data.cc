#include "sumac/fields/dirichlet_data.h"

#include "sumac/fields/detail/nodes.h"

namespace sumac::detail {

DirichletDofs::DirichletDofs(const SpaceArrays& space, const BoundaryGroups& groups,
                             const std::vector<int>& components, bool needs_coordinates)
    : index_map(space.index_map) {
  std::vector<bool> is_chosen(space.n_components, components.empty());
  for (const int c : components) {
    if (c < 0 || c >= space.n_components)
      throw UsageError("The space has no component " + std::to_string(c) + ".");
    is_chosen[c] = true;
  }
  std::vector<LocalIndex> found = owned_dirichlet_dofs(space, groups);
  const auto is_other = [&](LocalIndex dof) { return !is_chosen[dof % space.n_components]; };
  found.erase(std::remove_if(found.begin(), found.end(), is_other), found.end());
  require_dirichlet_dofs(space, groups, found.size());
  dofs = upload("dirichlet dofs", found);
  if (!needs_coordinates) return;
  std::vector<LocalIndex> nodes = found;
  for (LocalIndex& node : nodes) node /= space.n_components;
  coordinates = OwnedNodes(space).coordinates(nodes);
}

}  // namespace sumac::detail
