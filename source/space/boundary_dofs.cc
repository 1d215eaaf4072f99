#include "boundary_dofs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "../base/exchange.h"
#include "../mesh/entity_nodes.h"
#include "../mesh/entity_sets.h"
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

bool is_among(const MeshArrays& mesh, const NodeGroup* group,
              const std::vector<std::string>& names) {
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const auto called = groups_called(mesh.node_groups, name);
    return means_node_group(mesh, name) && std::count(called.begin(), called.end(), group) > 0;
  });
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
    if (means_node_group(mesh, name)) {
      for (const NodeGroup* group : groups_called(mesh.node_groups, name))
        if (!is_among(mesh, group, groups.excluded()))
          flag(group - mesh.node_groups.data(), places.node_groups);
    } else if (has_group(mesh.boundary_groups, name) || mesh.node_groups.empty()) {
      of_faces.push_back(name);
    } else {
      refuse_unknown_group(mesh, name);
    }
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

/// Flags the DoFs that the selected node groups have on entities among `kinds`, and on their rims.
std::vector<std::uint8_t> node_group_dofs(const SpaceArrays& space,
                                          const std::vector<std::uint8_t>& is_selected,
                                          EntitySet kinds) {
  std::vector<std::uint8_t> flags(space.index_map->n_local());
  if (is_selected.empty()) return flags;
  const std::size_t n_components = space.n_components;
  const EntitySets sets(space.mesh->cell());
  const EntityNodes element(space.mesh->cell(), space.degree);
  for (std::size_t k = 0; k < is_selected.size(); ++k) {
    if (!is_selected[k]) continue;
    for (const auto [cell, entities] : space.mesh->node_groups[k / n_components].members) {
      const EntitySet taken = sets.closure(entities & kinds);
      for (int node = 0; node < element.size(); ++node)
        if ((taken >> element.entity_of(node) & 1) != 0)
          flags[space.cell_nodes(cell, node) * n_components + k % n_components] = 1;
    }
  }
  return flags;
}

/// Adds the DoFs of the faces to `flags`, replaces constrained DoFs by their masters, and unites
/// the flags of all ranks.
std::vector<std::uint8_t> complete_flags(const SpaceArrays& space, const FaceFlags& faces,
                                         std::vector<std::uint8_t> flags) {
  const MeshArrays& mesh = *space.mesh;
  const std::size_t n_components = space.n_components;
  const ElementLayout element = space.element();

  std::vector<std::vector<int>> face_nodes(element.cell().n_faces());
  for (int face = 0; face < element.cell().n_faces(); ++face)
    for (int i = 0; i < element.nodes_per_face(); ++i)
      face_nodes[face].push_back(element.face_node(face, i));

  for (std::size_t k = 0; k < faces.size(); ++k) {
    if (!faces[k]) continue;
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

EntitySet vertex_entities(const ReferenceEntities& reference) {
  EntitySet vertices = 0;
  for (int entity = 0; entity < reference.size(); ++entity)
    if (reference.dimension(entity) == 0) vertices |= 1U << entity;
  return vertices;
}

/// One selected component at a vertex of a node group, which follows several masters.
struct HangingVertex {
  const NodeGroup* group;
  LocalIndex cell;
  int entity;
  std::size_t row;  ///< In the constraints.
};

std::vector<HangingVertex> hanging_vertices(const SpaceArrays& space,
                                            const std::vector<std::uint8_t>& is_selected) {
  const std::size_t n = space.n_components;
  const Constraints& constraints = space.constraints;
  const EntityNodes element(space.mesh->cell(), space.degree);
  const EntitySet vertices = vertex_entities({space.mesh->cell()});
  std::vector<HangingVertex> found;
  for (std::size_t k = 0; k < is_selected.size(); ++k) {
    if (!is_selected[k]) continue;
    const NodeGroup& group = space.mesh->node_groups[k / n];
    for (const auto [cell, entities] : group.members)
      for (int i = 0; i < element.size(); ++i) {
        if (((entities & vertices) >> element.entity_of(i) & 1) == 0) continue;
        const LocalIndex node = space.cell_nodes(cell, i);
        const auto at = std::lower_bound(constraints.nodes.begin(), constraints.nodes.end(), node);
        if (at == constraints.nodes.end() || *at != node) continue;
        const std::size_t row = (at - constraints.nodes.begin()) * n + k % n;
        if (constraints.row_starts[row + 1] - constraints.row_starts[row] > 1)
          found.push_back({&group, cell, element.entity_of(i), row});
      }
  }
  return found;
}

[[noreturn]] void refuse_pin(const SpaceArrays& space, const HangingVertex& pin) {
  const MeshArrays& mesh = *space.mesh;
  const EntityNodes geometry(mesh.cell(), mesh.mapping_degree);
  const double* x = geometry_of(mesh, pin.cell);
  for (int node = 0; geometry.entity_of(node) != pin.entity; ++node) x += mesh.dim;
  throw InputError(fmt::format(
      "The node group \"{}\" has a point at ({:g}) that is a hanging node at degree {}. A "
      "Dirichlet "
      "condition there would hold a whole edge or face of the coarser cell beside it. Refine that "
      "cell, or choose a vertex that it has too.",
      pin.group->name, fmt::join(x, x + mesh.dim, ", "), space.degree));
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
  return complete_flags(space, places.faces,
                        node_group_dofs(space, places.node_groups, ~EntitySet{}));
}

void refuse_hanging_pins(const SpaceArrays& space, const DirichletPlaces& places) {
  if (places.node_groups.empty()) return;
  MPI_Comm comm = space.index_map->communicator();
  const std::vector<HangingVertex> vertices = hanging_vertices(space, places.node_groups);
  if (mpi::max(comm, static_cast<double>(vertices.size())) == 0) return;

  // The edge that a vertex is on may be listed by another cell, rank or group.
  const auto is_held_without_pins = complete_flags(
      space, places.faces,
      node_group_dofs(space, places.node_groups, ~vertex_entities({space.mesh->cell()})));
  const Constraints& constraints = space.constraints;
  mpi::fail_together(comm, [&] {
    for (const HangingVertex& vertex : vertices)
      for (auto k = constraints.row_starts[vertex.row]; k < constraints.row_starts[vertex.row + 1];
           ++k)
        if (!is_held_without_pins[constraints.masters[k]]) refuse_pin(space, vertex);
  });
}

}  // namespace sumac::detail
