#pragma once

#include <fmt/format.h>

#include "mesh/mesh_state.h"
#include "sumac/space/detail/coarsening.h"
#include "support/host_checks.h"

namespace sumac::testing {

inline bool is_near(double a, double b) { return std::abs(a - b) < 1e-9; }

/// Reads the text of a Gmsh or an Abaqus file.
template <int dim>
Mesh<dim> mesh_from_text(const std::string& text, Simplices simplices = Simplices::split) {
  return Mesh<dim>(detail::make_mesh_state(detail::is_inp(text)
                                               ? detail::parse_inp(text, "a.inp", {}, simplices)
                                               : detail::parse_msh(text, "a.msh", simplices),
                                           MPI_COMM_WORLD));
}

/// Expects `dirichlet({group})` to hold the nodes at which `is_held` is true, and no others. A node
/// that hangs is never held itself.
template <int dim, class Predicate>
void expect_holds(const FunctionSpace<dim>& space, const std::string& group,
                  const Predicate& is_held) {
  const detail::SpaceArrays& arrays = *space.arrays();
  const auto coordinates = detail::owned_node_coordinates(arrays);
  const auto& hanging = arrays.constraints.nodes;
  std::vector<LocalIndex> expected;
  for (LocalIndex node = 0; node < arrays.index_map->n_owned(); ++node) {
    Point<dim> x;
    std::copy_n(&coordinates[node * dim], dim, x.entries);
    if (is_held(x) && !std::binary_search(hanging.begin(), hanging.end(), node))
      expected.push_back(node);
  }
  EXPECT_GT(global_count(expected.size()), 0);
  EXPECT_EQ(detail::owned_dirichlet_dofs(arrays), expected);
  EXPECT_EQ(detail::owned_dirichlet_dofs(arrays, {group}), expected);
}

/// Runs `expect_holds` at degree 3 and on each multigrid level below. Returns the number of cells
/// on the last level.
template <int dim, class Predicate>
GlobalIndex expect_holds_on_all_levels(const Mesh<dim>& mesh, const std::string& group,
                                       const Predicate& is_held) {
  FunctionSpace<dim> space(mesh, 3, dirichlet({group}));
  expect_holds(space, group, is_held);
  for (auto coarse = detail::coarsen_degree(space, 1); coarse;
       coarse = detail::coarsen_mesh(space)) {
    space = coarse->space;
    SCOPED_TRACE(fmt::format("{} on {} cells", group, space.mesh().n_cells()));
    expect_holds(space, group, is_held);
  }
  return space.mesh().n_cells();
}

}  // namespace sumac::testing
