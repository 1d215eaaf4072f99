#include "sumac/base/mpi.h"
#include "sumac/fields/adaptivity.h"
#include "support/meshes.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

/// Each point's own coordinates, and a step between 0 and 0.1.
template <class Element>
PointData<double> tag_points(const MatrixFree<Element>& cells) {
  return cells.tabulate([](const Point<Element::dim>& x) {
    return Tensor<double, 4>{x[0], x[1], x[Element::dim - 1], x[0] + x[1] > 0.7 ? 0.1 : 0};
  });
}

/// For each local cell, the largest distance over which a transfer has moved its point data.
template <class Element>
std::vector<double> distances_carried(const MatrixFree<Element>& cells,
                                      const PointData<double>& tags) {
  const auto carried = tags.copy_to_host();
  const auto own = tag_points(cells).copy_to_host();
  std::vector<double> distances(cells.space().mesh().n_local_cells());
  for (std::size_t i = 0; i < own.size(); ++i) {
    double& distance = distances[i / (4 * Element::n_points)];
    if (i % 4 < 3) distance = std::max(distance, std::abs(carried[i] - own[i]));
  }
  return distances;
}

template <class Element>
std::vector<Mark> mark_all(const MatrixFree<Element>& cells, Mark mark) {
  return std::vector<Mark>(cells.space().mesh().n_local_cells(), mark);
}

TEST(PointTransfer, IsExactOnKeptCellsWhileOthersSplitAndMerge) {
  auto mesh = Mesh<2>::cube();
  mesh.refine(3);
  MatrixFree<Element<2, 2>> cells(FunctionSpace<2>(mesh, 2));
  auto tags = tag_points(cells);
  // The first quarter is split and the last merged, so the other two change ranks.
  std::vector<Mark> marks;
  const auto points = tags.copy_to_host();
  for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell) {
    const int quarter = (points[36 * cell] > 0.5) + 2 * (points[36 * cell + 1] > 0.5);
    marks.push_back(quarter == 0 ? Mark::refine : quarter == 3 ? Mark::coarsen : Mark::keep);
  }
  cells = adapt(cells, marks, tags);

  EXPECT_GT(cells.space().mesh().n_cells(), 64);
  std::int64_t n_exact = 0;
  for (const double distance : distances_carried(cells, tags)) {
    EXPECT_LT(distance, 0.2 / 8);
    n_exact += distance < 1e-15;
  }
  // The merged quarter keeps the family at the center, beside the split cells.
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, n_exact), 32 + 4);
  EXPECT_EQ(tags.min(3), 0);
  EXPECT_EQ(tags.max(3), 0.1);
}

TEST(PointTransfer, ComesBackFromRefinement) {
  MatrixFree<Element<3, 2>> cells(FunctionSpace<3>(ladder_mesh<3>("rotated_faces"), 2));
  auto tags = tag_points(cells);
  auto u = cells.create_vector();
  u.fill(2);
  for (const Mark mark : {Mark::refine, Mark::coarsen})
    cells = adapt(cells, mark_all(cells, mark), tags, u);
  for (const double distance : distances_carried(cells, tags)) EXPECT_EQ(distance, 0);
  EXPECT_NEAR(u.l2_norm(), 2 * std::sqrt(u.size()), 1e-10);
}

TEST(PointTransfer, TakesNearPointsOfSimplices) {
  MatrixFree<SimplexElement<3, 2>> cells(FunctionSpace<3>(simplex_box<3>(2), 2));
  for (const Mark mark : {Mark::refine, Mark::coarsen}) {
    auto tags = tag_points(cells);
    cells = adapt(cells, mark_all(cells, mark), tags);
    for (const double distance : distances_carried(cells, tags)) EXPECT_LT(distance, 0.3 / 2);
    EXPECT_EQ(tags.min(3), 0);
    EXPECT_EQ(tags.max(3), 0.1);
  }
}

TEST(PointTransfer, RefusesForeignDataAndThenChangesNothing) {
  const MatrixFree<Element<2, 2>> cells(FunctionSpace<2>(Mesh<2>::cube(), 2));
  auto u = cells.create_vector();
  auto on_faces = Boundary(cells).create_point_data();
  EXPECT_THROW(static_cast<void>(adapt(cells, mark_all(cells, Mark::refine), u, on_faces)),
               UsageError);
  EXPECT_EQ(u.size(), 9);
}

}  // namespace
}  // namespace sumac::testing
