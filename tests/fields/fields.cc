#include "sumac/base/mpi.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "support/meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

TEST(Fields, NormsOfAnInterpolatedPolynomialAreExact) {
  const FunctionSpace<2> space(ladder_mesh<2>("hanging"), 2, 2);
  const auto exact = [](const Point<2>& x) { return Tensor<double, 2>{x[0] * x[1], 3}; };
  Vector<double> u(space.index_map());
  interpolate(space, exact, u);
  EXPECT_NEAR(integral(space, u, 0), 0.25, 1e-14);
  EXPECT_NEAR(integral(space, u, 1), 3, 1e-14);
  EXPECT_NEAR(l2_norm(space, u), std::sqrt(1.0 / 9 + 9), 1e-14);
  EXPECT_NEAR(h1_seminorm(space, u), std::sqrt(2.0 / 3), 1e-14);
  EXPECT_LT(l2_error(space, u, exact), 1e-14);
  const auto gradient = [](const Point<2>& x) { return Matrix<double, 2>{{{x[1], x[0]}, {0, 0}}}; };
  EXPECT_LT(h1_seminorm_error(space, u, gradient), 1e-13);
}

TEST(Fields, DirichletValuesReachOnlyTheirGroupAndComponent) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {3, 3}), 1, 2,
                               dirichlet({"xmin"}, {1}) + dirichlet({"xmax"}));
  Vector<double> u(space.index_map());
  u.fill(1);
  set_dirichlet_values(
      space, {"xmin"},
      [](const Point<2>&) {
        return Point<2>{5, 7};
      },
      u);
  EXPECT_NEAR(integral(space, u, 0), 1, 1e-14);
  EXPECT_NEAR(integral(space, u, 1), 2, 1e-14);
}

TEST(Fields, RefuseWhatCannotBeMeant) {
  const FunctionSpace<2> space(ladder_mesh<2>("cube"), 2, dirichlet({"xmin"}));
  Vector<float> u(space.index_map());
  const auto one = [](const Point<2>&) { return 1; };
  const auto pole = [](const Point<2>& x) { return 1 / norm(x); };
  EXPECT_THAT(message_of<UsageError>([&] { set_dirichlet_values(space, {"xmax"}, one, u); }),
              HasSubstr("no Dirichlet condition on \"xmax\""));
  EXPECT_THAT(message_of<InputError>([&] { interpolate(space, pole, u); }),
              HasSubstr("inf at (0, 0)"));
  EXPECT_THAT(message_of<UsageError>([&] {
                interpolate(
                    space, [](auto x) { return x; }, u);
              }),
              HasSubstr("returns 2 numbers, but this space needs 1"));
  EXPECT_THAT(message_of<UsageError>([&] { l2_norm(FunctionSpace<2>(space.mesh(), 1), u); }),
              HasSubstr("layout"));
}

}  // namespace
}  // namespace sumac::testing
