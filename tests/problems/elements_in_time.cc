// TransientProblem on simplices, and on elements that are chosen at run time.

#include <cmath>

#include "sumac/sumac.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using AnyDisplacement = MatrixFree<AnyElement<2, 2>>;

struct FreeFall {
  SUMAC_FUNCTION Point<2> operator()(const Point<2>& /*x*/, double time) const {
    return {0, -time * time};
  }
};

TEST(ElementsInTime, ABodyThatFallsWithItsSupportNeedsNoForce) {
  const auto density = [](const Point<2>& x) { return 1 + 5 * x[0] * x[1]; };
  const auto weight = [=](const Point<2>& x) { return Point<2>{0, -2 * density(x)}; };
  for (const auto& mesh : {simplex_box<2>(3), Mesh<2>::box({0, 0}, {1, 1}, {3, 2})}) {
    const AnyDisplacement matrix_free(FunctionSpace<2>(mesh, 1, 2, dirichlet_everywhere()));
    TransientProblem problem(WithoutPreconditioner(), matrix_free, elasticity(lame(1, 0.3)),
                             capacity(matrix_free.tabulate(density)),
                             std::vector{load(coefficient(weight))},
                             std::vector{traction({}, Point<2>{})});
    problem.is_linear = true;
    problem.dirichlet_values.add(matrix_free.space(), {}, FreeFall());
    for (const TimeScheme scheme : {TimeScheme::leapfrog, TimeScheme::generalized_alpha}) {
      auto u = matrix_free.create_vector();
      auto velocity = matrix_free.create_vector();
      TimeStepper stepper(problem, {scheme, 0.05});
      EXPECT_EQ(stepper.advance(u, velocity, 1).newton_iterations, 0);
      EXPECT_NEAR(u.l2_norm(), std::sqrt(u.size() / 2), 1e-8);
      EXPECT_NEAR(velocity.l2_norm(), 2 * std::sqrt(u.size() / 2), 1e-8);
      EXPECT_NEAR(problem.reaction({}, 1, u, stepper.acceleration())[1], 0, 1e-8);
    }
  }
}

TEST(ElementsInTime, AStageOfAStockFormIsOnePassOverTheCells) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 2});
  const MatrixFree<AnyElement<2>> matrix_free(FunctionSpace<2>(mesh, 1));
  const auto c = coefficient([](const Point<2>& x) { return 1 + x[0]; });
  TransientProblem problem(WithoutPreconditioner(), matrix_free, capacity(c), laplace());
  auto u = matrix_free.create_vector();
  auto product = matrix_free.create_vector();
  u.fill(1);
  const OperatorRef<double> stage = problem.linearize(0, u, /*shift=*/4);
  const Log log;
  stage.vmult(product, u);
  EXPECT_GT(log.event("helmholtz").count, 0);
  EXPECT_EQ(log.event("mass").count + log.event("laplace").count, 0);
  EXPECT_NEAR(product.dot(u), 4 * 1.5, 1e-12);
}

TEST(ElementsInTime, AllComponentsOfAnAnyElementShareOneCapacity) {
  const AnyDisplacement matrix_free(FunctionSpace<2>(simplex_box<2>(2), 1, 2));
  const auto make = [&](const auto& c) {
    return TransientProblem(WithoutPreconditioner(), matrix_free, load(Point<2>{3, 3}),
                            capacity(c));
  };
  EXPECT_THAT(message_of<InputError>([&] {
                make(Point<2>{1, 2});
              }),
              ::testing::HasSubstr("share one capacity"));
  TransientProblem problem = make(2);
  auto u = matrix_free.create_vector();
  TimeStepper(problem, {TimeScheme::sdirk2, 0.5}).advance(u, 1).require_success();
  EXPECT_NEAR(u.l2_norm(), 1.5 * std::sqrt(u.size()), 1e-8);
}

TEST(ElementsInTime, ANamedSimplexElementHasACapacityToo) {
  const MatrixFree<SimplexElement<2, 1>> matrix_free(FunctionSpace<2>(simplex_box<2>(2), 1));
  TransientProblem problem(WithJacobi(), matrix_free, mass(), capacity(4));
  for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::sdirk3}) {
    auto u = matrix_free.create_vector();
    u.fill(1);
    TimeStepper(problem, {scheme, 0.1}).advance(u, 1).require_success();
    EXPECT_NEAR(u.max_norm(), std::exp(-0.25), 1e-6);
  }
}

}  // namespace
}  // namespace sumac::testing
