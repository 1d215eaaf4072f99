#include "base/exchange.h"
#include "mesh/mesh_state.h"
#include "mesh/shapes.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

using detail::CellKey;
using detail::RootedForest;

template <int dim>
std::vector<std::string> all_ids(const Mesh<dim>& mesh) {
  std::vector<std::string> ids;
  for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell) ids.push_back(mesh.cell_id(cell));
  return ids;
}

/// The global nodes of all cells, renumbered by their first use, which no partition changes.
std::vector<GlobalIndex> node_pattern(const detail::Forest& forest, int degree) {
  const detail::Nodes nodes = forest.number_nodes(degree);
  std::vector<GlobalIndex> all;
  for (const LocalIndex node : nodes.cell_nodes.expanded())
    all.push_back(node < nodes.n_owned ? nodes.first_owned + node
                                       : nodes.ghosts[node - nodes.n_owned]);
  all = detail::gather_all(forest.comm, all);
  std::map<GlobalIndex, GlobalIndex> by_first_use;
  for (GlobalIndex& node : all)
    node = by_first_use.emplace(node, by_first_use.size()).first->second;
  return all;
}

void expect_same_cells(const RootedForest& a, const RootedForest& b) {
  EXPECT_EQ(detail::gather_all(a.comm, a.keys), detail::gather_all(b.comm, b.keys));
  EXPECT_EQ(detail::gather_all(a.comm, a.boundary_labels),
            detail::gather_all(b.comm, b.boundary_labels));
  EXPECT_EQ(node_pattern(a, 3), node_pattern(b, 3));
}

TEST(Forests, AgreeWithEachOtherUnderRefinementAndMerging) {
  for_each_ladder_mesh([](const auto& mesh, const std::string&) {
    const RootedForest& conforming = mesh.state().own_forest();
    if (conforming.min_level < conforming.max_level) return;
    const auto marks = [](const RootedForest& forest, Mark mark) {
      return std::vector(forest.keys.size(), mark);
    };
    const auto fine = conforming.refined(1);
    const auto on_p4est = adapt_with_p4est(conforming, marks(conforming, Mark::refine));
    expect_same_cells(*fine, *on_p4est);
    expect_same_cells(*fine->adapted(marks(*fine, Mark::coarsen)),
                      *on_p4est->adapted(marks(*on_p4est, Mark::coarsen)));
  });
}

TEST(Forests, ShareNodesInAllOrientations) {
  auto mesh = Mesh<3>::read(data_file("twisted_ring.msh"));
  const auto orientations = detail::gather_all(
      MPI_COMM_WORLD, FunctionSpace<3>(mesh, 4).arrays()->cell_nodes.orientations);
  EXPECT_EQ(std::set(orientations.begin(), orientations.end()).size(), 8U);

  const auto quartic = polynomial<3>(4);
  const auto exact = [&](const double* x, double* value) { *value = quartic(x, 0); };
  for (int seed = 0; seed < 3; refine_scattered(mesh, seed++, 0.97)) {
    const FunctionSpace<3> space(mesh, 4);
    const auto values = interpolant(space, quartic);
    EXPECT_LT(detail::integrate(*space.arrays(), values, exact).l2_norm,
              1e-13 * detail::integrate(*space.arrays(), values).l2_norm);
  }
}

TEST(Forests, NumberNodesAlikeOnAnyNumberOfRanks) {
  const auto pattern_on = [](MPI_Comm comm) {
    auto mesh = Mesh<3>::ball({}, 1, 1, comm);
    for (int seed = 0; seed < 3; ++seed) refine_scattered(mesh, seed, 0.5);
    return node_pattern(mesh.state().forest(), 3);
  };
  EXPECT_EQ(pattern_on(MPI_COMM_WORLD), pattern_on(MPI_COMM_SELF));
}

TEST(Forests, KeepOnlyTheirOwnRootsAndAnEvenShareOfTheCells) {
  auto mesh = Mesh<3>::read(data_file("bracket.msh"));
  const double n_ranks = mpi::size(MPI_COMM_WORLD);
  const double n_roots = mesh.n_cells();
  for (int level = 0; level < 2; ++level, mesh.refine()) {
    const RootedForest& forest = mesh.state().own_forest();
    EXPECT_EQ(forest.roots->whole != nullptr, mpi::rank(MPI_COMM_WORLD) == 0);
    EXPECT_NEAR(forest.trees().size(), n_roots / n_ranks, 1);
    EXPECT_NEAR(mesh.n_local_cells(), mesh.n_cells() / n_ranks, 8);
  }
}

TEST(Forests, NameCellsByTheirRootAndTheirPath) {
  auto mesh = Mesh<2>::box({}, {3, 1}, {3, 1}, {}, MPI_COMM_SELF);
  mesh.refine_where([](const Point<2>& x) { return x[0] > 2; });
  mesh.refine_where([](const Point<2>& x) { return x[0] > 2.5 && x[1] < 0.5; });
  EXPECT_THAT(all_ids(mesh), ::testing::ElementsAre("0:", "1:", "2:0", "2:10", "2:11", "2:12",
                                                    "2:13", "2:2", "2:3"));
}

TEST(Forests, MergeSomeOfTheCellsThatRefineMade) {
  auto mesh = Mesh<2>::box({}, {2, 1}, {2, 1});
  mesh.refine();
  std::vector<Mark> marks;
  for (const std::string& id : all_ids(mesh))
    marks.push_back(id[0] == '0' ? Mark::coarsen : Mark::keep);
  mesh.adapt(marks);
  EXPECT_EQ(mesh.n_cells(), 5);
}

/// A box of two cells in each direction, less those whose lexicographic numbers are not in `kept`.
template <int dim>
Mesh<dim> part_of_box(const std::vector<int>& kept) {
  detail::CoarseMesh cells = detail::box_cells(dim, {}, {2, 2, 2}, {2, 2, dim - 1});
  const auto all = std::exchange(cells.cells, {});
  for (const int cell : kept)
    cells.cells.insert(cells.cells.end(), all.begin() + (cell << dim),
                       all.begin() + ((cell + 1) << dim));
  cells.faces.clear();
  cells.boundaries.clear();
  return Mesh<dim>(detail::make_mesh_state(cells, MPI_COMM_WORLD));
}

TEST(Forests, BalanceCellsThatShareOnlyAnEdge) {
  Mesh<3> mesh = part_of_box<3>({0, 3, 4, 7});
  for (int level = 0; level < 2; ++level)
    mesh.refine_where([](const Point<3>& x) { return x[0] < 1; });
  EXPECT_EQ(mesh.n_cells(), 2 * (64 + 8));
  // The shared edge has nine vertices on one side and five on the other, so four hang.
  EXPECT_EQ(n_free_dofs(FunctionSpace<3>(mesh, 1)), 225 + 45 - 5 - 4);
}

/// Refines towards `target`. No cells that then touch may be more than a level apart.
template <int dim>
void expect_balanced(const std::vector<int>& kept, const Point<dim>& target) {
  Mesh<dim> mesh = part_of_box<dim>(kept);
  for (double size = 1; size > 0.05; size /= 2)
    mesh.refine_where([&](const Point<dim>& x) { return norm(x - target) < size; });
  const RootedForest& forest = mesh.state().own_forest();
  ASSERT_EQ(forest.max_level, 5);
  std::vector<Point<3>> centers;
  for (const CellKey& key : forest.keys)
    centers.push_back(mesh.state().point(key, {0.5, 0.5, dim == 3 ? 0.5 : 0}));
  centers = detail::gather_all(forest.comm, centers);
  const auto keys = detail::gather_all(forest.comm, forest.keys);
  int n_unbalanced = 0;
  for (std::size_t a = 0; a < keys.size(); ++a)
    for (std::size_t b = 0; b < keys.size(); ++b) {
      const double reach = std::ldexp(0.5, -keys[a].level) + std::ldexp(0.501, -keys[b].level);
      bool is_fault = keys[a].level + 1 < keys[b].level;
      for (int d = 0; d < dim; ++d) is_fault &= std::abs(centers[a][d] - centers[b][d]) < reach;
      n_unbalanced += is_fault;
    }
  EXPECT_EQ(n_unbalanced, 0);
}

TEST(Forests, BalanceAcrossPinches) {
  expect_balanced<2>({0, 3}, {0.999, 0.999});
  expect_balanced<3>({0, 7}, {0.999, 0.999, 0.999});
  expect_balanced<3>({0, 3}, {0.999, 0.999, 0.3});
  // Faces connect these cells, but not around the edge that the first two share.
  expect_balanced<3>({0, 3, 4, 5, 7}, {0.999, 0.999, 0.3});
}

}  // namespace
}  // namespace sumac::testing
