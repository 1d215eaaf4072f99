#include "sumac/fields/adaptivity.h"

#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

double kinked(const Point<2>& x) { return std::abs(x[0] - 0.25) * (1 + x[1] * x[1]); }
double smooth(const Point<2>& x) { return x[0] * x[0] - 3 * x[0] * x[1]; }

TEST(Adaptivity, RefinesAtAKinkAndCarriesVectorsThereAndBack) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {4, 4}), 2, dirichlet({"xmin"}));
  Vector<double> u(space.index_map());
  Vector<float> v(space.index_map());
  interpolate(space, kinked, u);
  interpolate(space, smooth, v);

  const auto fine = adapt(space, mark_cells(space.mesh(), kelly_indicator(space, u), 0.999), u, v);
  EXPECT_EQ(fine.mesh().n_cells(), 8 + 4 * 8);
  EXPECT_LT(l2_error(fine, u, kinked), 1e-14);
  EXPECT_LT(l2_error(fine, v, smooth), 1e-6);

  const auto coarse = adapt(fine, std::vector<Mark>(fine.mesh().n_local_cells(), Mark::coarsen), u);
  EXPECT_EQ(coarse.n_dofs(), space.n_dofs());
  EXPECT_LT(l2_error(coarse, u, kinked), 1e-14);
}

TEST(Adaptivity, RefinesACellWithoutNeighbors) {
  FunctionSpace<2> space(Mesh<2>::cube(), 2);
  Vector<double> u(space.index_map());
  interpolate(space, kinked, u);
  space = adapt(space, mark_cells(space.mesh(), kelly_indicator(space, u), 0.5), u);
  EXPECT_EQ(space.mesh().n_cells(), 4);
}

TEST(Adaptivity, SeesAKinkOfAnySizeButNoNoiseOnAConstant) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {4, 4}), 2);
  const auto cells_after = [&](double constant, double factor) {
    Vector<double> u(space.index_map());
    interpolate(
        space, [&](const Point<2>& x) { return constant + factor * kinked(x); }, u);
    return adapt(space, mark_cells(space.mesh(), kelly_indicator(space, u), 0.999))
        .mesh()
        .n_cells();
  };
  EXPECT_EQ(cells_after(0, 1e-200), 40);
  EXPECT_EQ(cells_after(0, 1e200), 40);
  EXPECT_EQ(cells_after(300, 1e-5), 40);
  EXPECT_EQ(cells_after(300, 1e-9), 16);
}

TEST(Adaptivity, GoesOnElsewhereAtTheLimitOfRefinement) {
  auto mesh = Mesh<2>::cube();
  for (int round = 0; round < 32; ++round) {
    // Only the cells at one corner count.
    std::vector<double> indicators;
    for (std::size_t cell = 0; cell < mesh.n_local_cells(); ++cell)
      indicators.push_back(mesh.cell_id(cell).find_first_not_of("0:") == std::string::npos ? 1
                                                                                           : 1e-9);
    const GlobalIndex before = mesh.n_cells();
    bool has_met_limit = round < 29;
    mesh.adapt(mark_cells(mesh, indicators, 0.5, 0, has_met_limit));
    EXPECT_EQ(has_met_limit, round >= 29);
    EXPECT_EQ(mesh.n_cells() == before + 3, round < 29);
    EXPECT_GT(mesh.n_cells(), before);
  }
  EXPECT_THROW(mesh.adapt(mark_cells(mesh, {}, 0.5)), UsageError);
}

TEST(Adaptivity, RefusesAVectorOfAnotherSpace) {
  const FunctionSpace<2> space(Mesh<2>::cube(), 2);
  const std::vector<Mark> marks(space.mesh().n_local_cells(), Mark::refine);
  Vector<double> u(adapt(space, marks).index_map());
  EXPECT_THROW(kelly_indicator(space, u), UsageError);
  EXPECT_THROW(static_cast<void>(adapt(space, marks, u)), UsageError);
}

}  // namespace
}  // namespace sumac::testing
