#include "sumac/fields/detail/field.h"

#include <fmt/format.h>

#include "sumac/base/mpi.h"

namespace sumac::detail {

template <class Number>
std::vector<double> local_values(const SpaceArrays& space, const Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  const auto owned = u.copy_to_host();
  return to_local_values(space, {owned.begin(), owned.end()});
}

void require_components(const SpaceArrays& space, int n_given, int per_component) {
  if (n_given != space.n_components * per_component)
    throw UsageError(fmt::format("The function returns {} numbers, but this space needs {}.",
                                 n_given, space.n_components * per_component));
}

void require_dirichlet_dofs(const SpaceArrays& space, const std::vector<std::string>& groups,
                            std::size_t n_found) {
  if (!groups.empty() && mpi::max(space.index_map->communicator(), n_found) == 0)
    throw UsageError(
        fmt::format("The space has no Dirichlet condition on \"{}\". Name it in "
                    "sumac::dirichlet when you make the FunctionSpace.",
                    fmt::join(groups, "\", \"")));
}

template <class Number>
void interpolate(const SpaceArrays& space, const HostFunction& function,
                 const std::vector<LocalIndex>* dofs, Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  const std::size_t dim = space.mesh->dim;
  const std::size_t n_components = space.n_components;
  const auto coordinates = owned_node_coordinates(space);
  auto values = dofs ? u.copy_to_host() : std::vector<Number>(space.index_map->n_owned());

  mpi::fail_together(space.index_map->communicator(), [&] {
    std::vector<double> at_node(n_components);
    const double* last_point = nullptr;
    for (std::size_t i = 0; i < (dofs ? dofs->size() : values.size()); ++i) {
      const std::size_t dof = dofs ? (*dofs)[i] : i;
      const double* point = &coordinates[dof / n_components * dim];
      if (std::exchange(last_point, point) != point) function(point, at_node.data());
      values[dof] = at_node[dof % n_components];
      if (!std::isfinite(values[dof]))
        throw InputError(
            fmt::format("The function is {} at ({:g}). It must be finite at each node.",
                        values[dof], fmt::join(point, point + dim, ", ")));
    }
  });
  u.copy_from_host(values);
}

template <class Number>
void set_stored_dirichlet_values(const SpaceArrays& space, Vector<Number>& u) {
  u.require_layout(*space.index_map, "The vector");
  if (!space.is_from_dealii)
    throw UsageError(
        "Only a space from deal.II knows its Dirichlet values. Pass the groups and a "
        "function to set_dirichlet_values.");
  auto values = u.copy_to_host();
  for (const LocalIndex dof : owned_dirichlet_dofs(space))
    values[dof] = space.dirichlet_values[dof];
  u.copy_from_host(values);
}

template std::vector<double> local_values(const SpaceArrays&, const Vector<double>&);
template std::vector<double> local_values(const SpaceArrays&, const Vector<float>&);
template void interpolate(const SpaceArrays&, const HostFunction&, const std::vector<LocalIndex>*,
                          Vector<double>&);
template void interpolate(const SpaceArrays&, const HostFunction&, const std::vector<LocalIndex>*,
                          Vector<float>&);
template void set_stored_dirichlet_values(const SpaceArrays&, Vector<double>&);
template void set_stored_dirichlet_values(const SpaceArrays&, Vector<float>&);

}  // namespace sumac::detail
