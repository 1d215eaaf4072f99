#include "boundary_dofs.h"

#include <fmt/core.h>

#include <utility>

#include "../base/exchange.h"
#include "../mesh/entity_nodes.h"
#include "../mesh/groups.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

[[noreturn]] void refuse_unknown_group(const MeshArrays& mesh, const std::string& name) {
  std::vector<std::string> names = names_of(mesh.boundary_groups);
  for (const std::string& other : names_of(mesh.node_groups))
    if (means_node_group(mesh, other)) names.push_back(other);
  throw InputError(
      fmt::format("There is no boundary group or node group \"{}\". The mesh has \"{}\".", name,
                  fmt::join(names, "\", \"")));
}

/// Flags the components at the places that `groups` name.
void flag_places(const MeshArrays& mesh, const BoundaryGroups& groups,
                 const std::vector<bool>& has_component, DirichletPlaces& places) {
  const std::size_t n = has_component.size();
  const auto flag = [&](std::size_t item, std::vector<std::uint8_t>& flags) {
    for (std::size_t c = 0; c < n; ++c)
      if (has_component[c]) flags[item * n + c] = 1;
  };
  std::vector<std::string> of_faces;
  for (const std::string& name : groups.names()) {
    if (means_node_group(mesh, name))
      for (const NodeGroup* group : groups_called(mesh.node_groups, name))
        flag(group - mesh.node_groups.data(), places.node_groups);
    else if (has_group(mesh.boundary_groups, name) || mesh.node_groups.empty())
      of_faces.push_back(name);
    else
      refuse_unknown_group(mesh, name);
  }
  const std::vector<LocalIndex> faces = mesh.faces_in(of_faces, groups.excluded());
  // To `faces_in`, an empty list is the whole boundary.
  if (of_faces.empty() && !groups.names().empty()) return;
  for (const LocalIndex face : faces) flag(face, places.faces);
}

DirichletPlaces no_places(const MeshArrays& mesh, int n_components) {
  return {FaceFlags(mesh.boundary_faces.size() * n_components),
          std::vector<std::uint8_t>(mesh.node_groups.size() * n_components)};
}

void flag_node_groups(const SpaceArrays& space, const std::vector<std::uint8_t>& is_selected,
                      std::vector<std::uint8_t>& flags) {
  if (is_selected.empty()) return;
  const std::size_t n_components = space.n_components;
  const EntityNodes element(space.mesh->cell(), space.degree);
  for (std::size_t k = 0; k < is_selected.size(); ++k) {
    if (!is_selected[k]) continue;
    for (const auto [cell, entities] : space.mesh->node_groups[k / n_components].members)
      for (int node = 0; node < element.size(); ++node)
        if ((entities >> element.entity_of(node) & 1) != 0)
          flags[space.cell_nodes(cell, node) * n_components + k % n_components] = 1;
  }
}

}  // namespace

DirichletPlaces dirichlet_places(const MeshArrays& mesh, int n_components,
                                 const Dirichlet& dirichlet) {
  DirichletPlaces places = no_places(mesh, n_components);
  for (const Dirichlet::Part& part : dirichlet.parts) {
    std::vector<bool> has_component(n_components, part.components.empty());
    for (const int c : part.components) {
      if (c < 0 || c >= n_components)
        throw InputError(fmt::format(
            "A Dirichlet condition names component {}, and the space has components 0 to {}.", c,
            n_components - 1));
      has_component[c] = true;
    }
    if (part.groups.empty() && !part.complement)
      throw InputError(
          "dirichlet({}) names no group. Use dirichlet_everywhere() for the whole boundary, or "
          "Dirichlet() for none of it.");
    for (const std::string& name : part.groups)
      if (part.complement && means_node_group(mesh, name))
        throw InputError(
            fmt::format("dirichlet_except leaves out boundary faces, and \"{}\" is a group of "
                        "points, curves or "
                        "inner faces. Take it off the list.",
                        name));
    flag_places(
        mesh, part.complement ? BoundaryGroups().except(part.groups) : BoundaryGroups(part.groups),
        has_component, places);
  }
  return places;
}

DirichletPlaces places_in(const MeshArrays& mesh, int n_components, const BoundaryGroups& groups) {
  DirichletPlaces places = no_places(mesh, n_components);
  flag_places(mesh, groups, std::vector<bool>(n_components, true), places);
  return places;
}

std::vector<std::uint8_t> dofs_at(const SpaceArrays& space, const DirichletPlaces& places) {
  const MeshArrays& mesh = *space.mesh;
  const std::size_t n_components = space.n_components;
  const ElementLayout element = space.element();

  std::vector<std::vector<int>> face_nodes(element.cell().n_faces());
  for (int face = 0; face < element.cell().n_faces(); ++face)
    for (int i = 0; i < element.nodes_per_face(); ++i)
      face_nodes[face].push_back(element.face_node(face, i));

  std::vector<std::uint8_t> flags(space.index_map->n_local());
  flag_node_groups(space, places.node_groups, flags);
  for (std::size_t k = 0; k < places.faces.size(); ++k) {
    if (!places.faces[k]) continue;
    const auto [cell, face] = mesh.boundary_faces[k / n_components];
    for (const int node : face_nodes[face])
      flags[space.cell_nodes(cell, node) * n_components + k % n_components] = 1;
  }

  // Where a group ends along a hanging edge, the masters are on no selected face themselves.
  const Constraints& constraints = space.constraints;
  for (std::size_t row = 0; row < constraints.offsets.size(); ++row)
    if (std::exchange(
            flags[constraints.nodes[row / n_components] * n_components + row % n_components], 0))
      for (auto k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k)
        flags[constraints.masters[k]] = 1;

  unite_flags(*space.index_map, flags);
  return flags;
}

}  // namespace sumac::detail
