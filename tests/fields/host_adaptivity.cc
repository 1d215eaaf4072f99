#include "sumac/fields/detail/adaptivity.h"

#include "base/exchange.h"
#include "space/cell_values.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

using detail::kelly_indicator;
using detail::mark_cells;
using ::testing::ElementsAre;

template <int dim, class Function>
double total_indicator(const FunctionSpace<dim>& space, const Function& f) {
  const auto indicators = kelly_indicator(space, interpolant(space, f));
  return std::sqrt(global_dot(indicators, indicators));
}

TEST(KellyIndicator, VanishesForASmoothFunctionOfTheSpace) {
  for (const char* name : {"hanging_curved", "hanging_rotated", "ball"}) {
    const int degree = name == std::string("hanging_rotated") ? 3 : 1;
    EXPECT_LT(total_indicator(FunctionSpace<2>(ladder_mesh<2>(name), 3, 2), polynomial<2>(degree)),
              1e-9)
        << name;
    EXPECT_LT(total_indicator(FunctionSpace<3>(ladder_mesh<3>(name), 3, 2), polynomial<3>(degree)),
              1e-9)
        << name;
  }
}

// du/dn jumps by 2 y on the plane x = 1/2, where one coarse face meets four fine ones.
TEST(KellyIndicator, MeasuresAKinkFromBothSidesOfAHangingFace) {
  auto mesh = Mesh<3>::box({}, {1, 1, 1}, {2, 1, 1});
  mesh.refine_where([](const Point<3>& x) { return x[0] > 0.5; });
  const FunctionSpace<3> space(mesh, 2);
  const auto u =
      interpolant(space, [](const double* x, int) { return std::abs(x[0] - 0.5) * x[1]; });
  const auto indicators = kelly_indicator(space, u);
  for (std::size_t cell = 0; cell < indicators.size(); ++cell) {
    const double* corner = geometry_of(*mesh.arrays(), cell);
    const double h = corner[0] == 0 ? 1 : 0.5;
    const double integral = 4 * h * (std::pow(corner[1] + h, 3) - std::pow(corner[1], 3)) / 3;
    EXPECT_NEAR(indicators[cell], corner[0] > 0.5 ? 0 : std::sqrt(h / 4 * integral), 1e-13);
  }
}

TEST(KellyIndicator, SeesAKinkOnAPeriodicSide) {
  const FunctionSpace<2> space(Mesh<2>::box({}, {1, 1}, {3, 1}, {true, false}), 2);
  EXPECT_NEAR(total_indicator(space, [](const double* x, int) { return x[0] * (1 - x[0]); }),
              std::sqrt(2.0), 1e-13);
}

/// Deals the indicators out to the ranks, and gathers the marks.
std::vector<Mark> marks_for(const std::vector<double>& all, double refine, double coarsen) {
  const auto cut = [&](int rank) {
    return all.begin() + all.size() * rank / mpi::size(MPI_COMM_WORLD);
  };
  const int rank = mpi::rank(MPI_COMM_WORLD);
  return detail::gather_all(
      MPI_COMM_WORLD, mark_cells(MPI_COMM_WORLD, {cut(rank), cut(rank + 1)}, refine, coarsen));
}

TEST(Marking, TakesTheFewestCellsThatHoldTheFraction) {
  constexpr Mark split = Mark::refine, keep = Mark::keep, merge = Mark::coarsen;
  EXPECT_THAT(marks_for({3, 1, 5, 2, 4}, 0.4, 0), ElementsAre(keep, keep, split, keep, keep));
  EXPECT_THAT(marks_for({3, 1, 5, 2, 4}, 0.5, 0.1), ElementsAre(keep, merge, split, merge, split));
  EXPECT_THAT(marks_for({3e200, 1e200}, 0, 0.2), ElementsAre(keep, merge));
  EXPECT_THAT(marks_for({1, 1 + 1e-14, 0.5}, 0.1, 0), ElementsAre(split, split, keep));
  EXPECT_THAT(marks_for({2, 0, 1e-3}, 1, 0), ElementsAre(split, keep, split));
  EXPECT_THAT(marks_for({0, 0}, 0.5, 0), ElementsAre(keep, keep));
}

TEST(Marking, RefusesBadFractionsAndIndicators) {
  expect_input_error("fractions", [] { marks_for({1}, 0.8, 0.3); });
  expect_input_error("fractions", [] { marks_for({1}, NAN, 0); });
  expect_input_error("nan", [] { marks_for({1, NAN}, 0.5, 0); });
}

template <int dim>
void expect_exact_transfers(Mesh<dim> mesh) {
  mesh.refine();
  FunctionSpace<dim> space(mesh, 3, 2, dirichlet({"xmin"}));
  std::vector functions{interpolant(space, polynomial<dim>(3)),
                        interpolant(space, polynomial<dim>(1))};
  for (int round = 0; round < 3; ++round) {
    std::vector<Mark> marks;
    for (std::size_t cell = 0; cell < space.mesh().n_local_cells(); ++cell) {
      const double* corner = geometry_of(*space.mesh().arrays(), cell);
      marks.push_back(std::abs(corner[0] + corner[1] - 0.6 * round) < 0.15 ? Mark::refine
                                                                           : Mark::coarsen);
    }
    const GlobalIndex n_before = space.mesh().n_cells();
    space = detail::adapt(space, marks, functions);
    EXPECT_NE(space.mesh().n_cells(), n_before);
    EXPECT_LT(max_difference(functions[0], interpolant(space, polynomial<dim>(3))), 1e-12);
    EXPECT_LT(max_difference(functions[1], interpolant(space, polynomial<dim>(1))), 1e-13);
    EXPECT_GT(global_count(owned_dirichlet_dofs(*space.arrays()).size()), 0);
  }
}

TEST(Adaptation, TransfersPolynomialsExactly) {
  expect_exact_transfers(ladder_mesh<2>("sheared"));
  expect_exact_transfers(ladder_mesh<3>("sheared"));
}

TEST(Adaptation, RestoresAFunctionAfterRefiningAndCoarsening) {
  const FunctionSpace<3> start(ladder_mesh<3>("hanging_periodic"), 3);
  std::vector<std::vector<double>> functions{to_local_values(*start.arrays(), noise(start))};
  const auto expected = integrate(*start.arrays(), functions[0]);
  FunctionSpace<3> space = start;
  for (const Mark mark : {Mark::refine, Mark::coarsen}) {
    space = detail::adapt(space, std::vector(space.mesh().n_local_cells(), mark), functions);
    EXPECT_NEAR(integrate(*space.arrays(), functions[0]).h1_seminorm, expected.h1_seminorm, 1e-11);
  }
  EXPECT_EQ(space.n_dofs(), start.n_dofs());
}

TEST(Adaptation, BeatsUniformRefinementAtASingularity) {
  const auto root = [](const double* x, int) { return std::pow(std::hypot(x[0], x[1]), 0.5); };
  const auto gradient = [](const double* x, double* g) {
    for (const int d : {0, 1}) g[d] = 0.5 * x[d] * std::pow(std::hypot(x[0], x[1]), -1.5);
  };
  auto mesh = Mesh<2>::box({}, {1, 1}, {2, 2});
  std::vector<std::array<double, 2>> history;
  for (int round = 0; round < 20; ++round) {
    const FunctionSpace<2> space(mesh, 2);
    const auto u = interpolant(space, root);
    history.push_back({std::log(space.n_dofs()),
                       std::log(integrate(*space.arrays(), u, {}, gradient).h1_seminorm)});
    mesh.adapt(mark_cells(MPI_COMM_WORLD, kelly_indicator(space, u), 0.7));
  }
  // Uniform refinement gives a slope of -1/4, and the best possible is -1.
  EXPECT_LT((history[19][1] - history[10][1]) / (history[19][0] - history[10][0]), -0.9);
}

TEST(Adaptation, RefusesMeshesThatAreTooFarApartAndTooFewMarks) {
  auto mesh = Mesh<2>::cube();
  const FunctionSpace<2> coarse(mesh, 1);
  mesh.refine(2);
  const FunctionSpace<2> fine(mesh, 1);
  EXPECT_THROW(detail::transfer(coarse, fine, interpolant(coarse, polynomial<2>(1))), UsageError);
  EXPECT_THROW(detail::transfer(fine, coarse, interpolant(fine, polynomial<2>(1))), UsageError);
  EXPECT_THAT(message_of<UsageError>([&] { mesh.adapt({}); }), HasSubstr("Got 0 marks"));
}

}  // namespace
}  // namespace sumac::testing
