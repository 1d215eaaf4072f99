#include <fmt/format.h>

#include "../mesh/entities.h"
#include "../mesh/split_hint.h"
#include "space_builder.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/space/function_space.h"

namespace sumac {
namespace detail {
namespace {

/// The nodes of each cell follow those of the cell before.
CellNodes consecutive_nodes(std::size_t n_cells, int nodes_per_cell) {
  CellNodes nodes;
  nodes.nodes_per_cell = nodes_per_cell;
  nodes.entries.resize(n_cells);
  for (std::size_t cell = 0; cell < n_cells; ++cell) nodes.entries[cell] = cell * nodes_per_cell;
  nodes.orientations.resize(n_cells);
  nodes.entry_of_node.resize(nodes_per_cell);
  // No cell turns its own interior, so all orientations have the same offsets.
  nodes.offsets.resize(Orientation::count * std::size_t(nodes_per_cell));
  for (std::size_t i = 0; i < nodes.offsets.size(); ++i) nodes.offsets[i] = i % nodes_per_cell;
  return nodes;
}

}  // namespace

SpaceArrays build_discontinuous_space(const MeshState& mesh, int degree, int n_components) {
  if (mesh.forest().cell().is_simplex())
    throw InputError(fmt::format(
        "A discontinuous space needs quadrilaterals or hexahedra, but the mesh has kept its "
        "triangles or tetrahedra. Split them: {}.",
        split_hint));
  check_element(mesh, degree, n_components);
  const LogEvent event("numbering");

  SpaceArrays space;
  space.mesh = mesh.arrays();
  space.faces = mesh.face_pairs();
  space.degree = degree;
  space.n_components = n_components;
  const std::size_t dofs_per_cell = space.element().dofs_per_cell();
  // The negative degree distinguishes the layout from that of a continuous space.
  space.index_map = std::make_shared<IndexMap>(
      mesh.forest().comm, space.mesh->n_cells * dofs_per_cell, std::vector<GlobalIndex>(),
      space.faces->ghost_sides.size() * dofs_per_cell,
      hash_in(hash_in(space.mesh->fingerprint, -degree), n_components));
  space.cell_nodes = consecutive_nodes(space.mesh->n_cells, space.element().nodes_per_cell());
  space.is_dirichlet.resize(space.index_map->n_local());
  return space;
}

}  // namespace detail

template <int dim>
FunctionSpace<dim> discontinuous_space(const Mesh<dim>& mesh, int degree, int n_components) {
  return {mesh, std::make_shared<const detail::SpaceArrays>(
                    detail::build_discontinuous_space(mesh.state(), degree, n_components))};
}

template FunctionSpace<2> discontinuous_space(const Mesh<2>&, int, int);
template FunctionSpace<3> discontinuous_space(const Mesh<3>&, int, int);

}  // namespace sumac
