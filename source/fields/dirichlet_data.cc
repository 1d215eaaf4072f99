#include "sumac/fields/dirichlet_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sumac/fields/detail/nodes.h"

namespace sumac::detail {
namespace {

/// Where each of `components` is among the numbers that a function returns, by component.
std::vector<int> returned_entries(const SpaceArrays& space, const std::vector<int>& components,
                                  int n_returned) {
  if (std::adjacent_find(components.begin(), components.end(), std::greater_equal<>()) !=
      components.end())
    throw UsageError("List each component of the Dirichlet data once, in ascending order.");
  if (components.empty()) require_components(space, n_returned, 1);
  const int n_listed = static_cast<int>(components.size());
  std::vector<int> entries(space.n_components);
  if (n_returned == space.n_components)
    std::iota(entries.begin(), entries.end(), 0);
  else if (n_returned == n_listed)
    for (int k = 0; k < n_listed; ++k) entries[components[k]] = k;
  else
    throw UsageError(fmt::format(
        "The Dirichlet data has {} numbers. Give {} for the listed components, or {} for all.",
        n_returned, n_listed, space.n_components));
  return entries;
}

}  // namespace

DirichletDofs::DirichletDofs(const SpaceArrays& space, const BoundaryGroups& groups,
                             const std::vector<int>& components, int n_returned,
                             bool needs_coordinates)
    : index_map(space.index_map) {
  std::vector<bool> is_chosen(space.n_components, components.empty());
  for (const int c : components) {
    if (c < 0 || c >= space.n_components)
      throw UsageError("The space has no component " + std::to_string(c) + ".");
    is_chosen[c] = true;
  }
  entries = upload("dirichlet entries", returned_entries(space, components, n_returned));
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
