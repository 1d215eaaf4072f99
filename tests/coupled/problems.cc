#include "coupled/spaces.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/physics/flow.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing {
namespace {

using TwoScalars = MixedElement<Element<2, 1>, Element<2, 2>>;

/// c du/dt = Lap u - u w, and w = u without a time derivative.
struct Slaved {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad, const At& /*at*/) const {
    return PerField{grad.template get<0>(), NoTerm()};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& fields, const Gradient& /*grad*/, const At& /*at*/) const {
    const auto& [u, w] = fields;
    return PerField{-u * w, u - w};
  }
};

TEST(CoupledProblem, StepsAFieldThatHasNoTimeDerivative) {
  const auto mesh = ladder_mesh<2>("hanging");
  const MixedSpace space(FunctionSpace<2>(mesh, 1), FunctionSpace<2>(mesh, 2));
  const MatrixFree<TwoScalars> matrix_free(space);
  TransientProblem problem(WithJacobi(), matrix_free, physics(Slaved()), on_field<0>(capacity(2)));
  EXPECT_TRUE(problem.is_mass_singular());

  // From u = 1, the solution is 1 / (1 + t / 2).
  const auto error_with = [&](double step) {
    auto u = matrix_free.create_vector();
    u.fill(1);
    GMRES<double> gmres;
    TimeStepper stepper(problem, {TimeScheme::sdirk2, step}, gmres);
    stepper.advance(u, 1).require_success();
    return l2_error(space.field(1), u.block(1), constant(2.0 / 3));
  };
  const double fine = error_with(0.05);
  EXPECT_LE(fine, 1e-4);
  EXPECT_NEAR(std::log2(error_with(0.1) / fine), 2, 0.1);

  auto u = matrix_free.create_vector();
  EXPECT_THAT(message_of<Error>([&] {
                TimeStepper(problem, {TimeScheme::rk4, 0.1}).advance(u, 1).require_success();
              }),
              ::testing::HasSubstr("M is singular"));
}

// The pressure falls by 2 mu per length, and each wall holds the fluid back with mu.
TEST(CoupledProblem, FindsPoiseuillesFlowAndTheForceOfTheWalls) {
  auto mesh = Mesh<2>::box({0, 0}, {2, 1}, {4, 3});
  const MixedSpace space(FunctionSpace<2>(mesh, 2, 2, dirichlet_except({"xmax"})),
                         FunctionSpace<2>(mesh, 1));
  const MatrixFree<TaylorHood<2>> matrix_free(space);
  constexpr double mu = 0.05;
  NonlinearProblem problem(WithDirectSolver(), matrix_free,
                           navier_stokes(mu, 3.0, ViscousStress::laplace));
  const auto profile = [](const Point<2>& x) { return Point<2>{x[1] * (1 - x[1]), 0}; };
  auto u = matrix_free.create_vector();
  set_dirichlet_values(space.field(0), {}, profile, u.block(0));
  GMRES<double> gmres;
  Newton(gmres).solve(problem, u).require_success();

  EXPECT_LE(l2_error(space.field(0), u.block(0), profile), 1e-10);
  EXPECT_LE(
      l2_error(space.field(1), u.block(1), [](const Point<2>& x) { return 2 * mu * (2 - x[0]); }),
      1e-10);
  const auto all = problem.reaction({}, u);
  ASSERT_EQ(all.size(), 3U);
  EXPECT_NEAR(all[0], 0, 1e-10);
  // The wall's first node also carries a sixth of the pressure on the inlet's first face.
  EXPECT_NEAR(problem.reaction({"ymin"}, u)[0], -2 * mu + 4 * mu / 18, 1e-10);
}

}  // namespace
}  // namespace sumac::testing
