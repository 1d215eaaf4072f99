#include "sumac/space/detail/coarsening.h"

#include "base/exchange.h"
#include "mesh/tensor_grid.h"
#include "space/cell_values.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

using detail::CoarseCells;
using detail::coarsen_degree;
using detail::coarsen_mesh;

/// Prolongates a function with no pattern. If the spaces are nested as `cells` says, the result is
/// continuous, meets the fine constraints and has the same norms.
template <int dim>
void expect_nested(const FunctionSpace<dim>& fine, const detail::CoarseSpace<dim>& coarse) {
  const int n = fine.n_components();
  const auto& [space, cells] = coarse;
  auto values = to_local_values(*space.arrays(), noise(space));
  const auto expected = integrate(*space.arrays(), values);
  values.resize(space.index_map()->n_owned());
  values = detail::gather_all(MPI_COMM_WORLD, values);

  detail::GridEvaluator on_same(dim, space.degree(), n, detail::element_nodes(fine.degree()));
  auto on_child = detail::child_evaluators(dim, space.degree(), n);
  const std::size_t n_nodes = nodes_per_cell(*space.arrays());
  const std::size_t n_own = space.mesh().n_local_cells();
  std::vector<double> prolongated(fine.index_map()->n_owned());
  for (std::size_t cell = 0; cell < fine.mesh().n_local_cells(); ++cell) {
    const std::size_t parent = cells.parent.empty() ? cell : cells.parent[cell];
    std::vector<double> nodal;
    for (std::size_t i = 0; i < n_nodes; ++i) {
      const GlobalIndex node =
          parent < n_own ? global_node(*space.arrays(), space.arrays()->cell_nodes(parent, i))
                         : cells.remote_nodes[(parent - n_own) * n_nodes + i];
      nodal.insert(nodal.end(), &values[node * n], &values[node * n] + n);
    }
    const bool is_same = cells.child.empty() || cells.child[cell] == CoarseCells::same_cell;
    auto& evaluator = is_same ? on_same : on_child[cells.child[cell]];
    scatter(*fine.arrays(), cell, n, evaluator.values(nodal.data()).data(), prolongated);
  }
  for (const LocalIndex dof : owned_dirichlet_dofs(*fine.arrays()))
    EXPECT_NEAR(prolongated[dof], 0, 1e-14);
  const auto result = integrate(*fine.arrays(), to_local_values(*fine.arrays(), prolongated));
  EXPECT_NEAR(result.l2_norm, expected.l2_norm, 1e-12);
  EXPECT_NEAR(result.h1_seminorm, expected.h1_seminorm, 1e-11);
}

template <int dim>
void expect_nested_hierarchy(Mesh<dim> mesh, const std::string& group) {
  const GlobalIndex n_roots = mesh.n_cells();
  mesh.refine();
  refine_scattered(mesh, 0);
  refine_scattered(mesh, 1, 0.97);
  const FunctionSpace<dim> finest(mesh, 3, 2, dirichlet({group}, {1}));
  auto coarse = coarsen_degree(finest, 2);
  FunctionSpace<dim> space = finest;
  for (; coarse; coarse = coarsen_mesh(space)) {
    expect_nested(space, *coarse);
    space = coarse->space;
  }
  EXPECT_EQ(space.mesh().n_cells(), n_roots);
  EXPECT_GT(global_count(owned_dirichlet_dofs(*space.arrays()).size()), 0);
}

TEST(Coarsening, GivesNestedSpacesDownToTheRoots) {
  expect_nested_hierarchy(Mesh<2>::cube(), "xmin");
  expect_nested_hierarchy(Mesh<3>::cube(), "zmax");
  expect_nested_hierarchy(ladder_mesh<2>("sheared"), "ymax");
  expect_nested_hierarchy(ladder_mesh<3>("periodic"), "zmin");
}

TEST(Coarsening, KeepsTheTransformation) {
  const auto coarsest = ladder_mesh<3>("curved");
  auto mesh = coarsest;
  mesh.refine();
  const auto coarse = coarsen_mesh(FunctionSpace<3>(mesh, 1));
  ASSERT_TRUE(coarse);
  const auto all_nodes = [](const Mesh<3>& m) {
    return detail::gather_all(MPI_COMM_WORLD, m.arrays()->geometry_nodes);
  };
  EXPECT_EQ(all_nodes(coarse->space.mesh()), all_nodes(coarsest));
}

TEST(Coarsening, StopsBeforeCellsWouldBeInverted) {
  auto arc = Mesh<2>::cube();
  arc.transform([](const Point<2>& x) {
    return (1 + x[0]) * Point<2>{std::cos(5 * x[1]), std::sin(5 * x[1])};
  });
  arc.refine(2);
  const auto coarse = coarsen_mesh(FunctionSpace<2>(arc, 1));
  ASSERT_TRUE(coarse);
  EXPECT_FALSE(coarsen_mesh(coarse->space));
}

TEST(Coarsening, AveragesCellValuesOverAnyNumberOfLevels) {
  const auto centers = [](const Mesh<2>& mesh) {
    std::vector<double> result;
    for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell) {
      const double* x = geometry_of(*mesh.arrays(), cell);
      result.insert(result.end(), {(x[0] + x[6]) / 2, (x[1] + x[7]) / 2});
    }
    return result;
  };
  auto fine = ladder_mesh<2>("sheared");
  for (int seed = 0; seed < 3; ++seed) refine_scattered(fine, seed, 0);
  int n_levels = 0;
  for (auto coarse = coarsen_mesh(FunctionSpace<2>(fine, 1)); coarse;
       coarse = coarsen_mesh(coarse->space)) {
    const Mesh<2>& mesh = coarse->space.mesh();
    EXPECT_LT(max_difference(detail::average_onto(fine, mesh, centers(fine), 2), centers(mesh)),
              1e-14);
    EXPECT_THROW(detail::average_onto(mesh, fine, centers(mesh), 2), UsageError);
    ++n_levels;
  }
  EXPECT_EQ(n_levels, 3);
}

}  // namespace
}  // namespace sumac::testing
