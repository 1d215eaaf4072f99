#include "coupled/saddle_points.h"
#include "sumac/multigrid/assemble.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing {
namespace {

TEST(FlowInTime, ContinuationFindsTheDrivenCavityInAnyUnits) {
  const Flow flow(flow_space(square(10)));
  for (const double density : {1.0, 1e15}) {
    TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(density)),
                             navier_stokes(1e-3 * density, density));
    auto u = with_boundary_values(flow, [](const Point<2>& x) {
      return Point<2>{x[1] > 0.999 ? std::sin(M_PI * x[0]) : 0, 0};
    });
    GMRES gmres;
    const NewtonResult result = Newton(gmres).solve_by_continuation(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LE(result.iterations, 40);
    auto r = flow.create_vector();
    problem.residual(r, 0, u);
    EXPECT_LT(r.block(0).l2_norm() / density + r.block(1).l2_norm(), 1e-10);
    EXPECT_NEAR(mean_pressure(flow, u), 0, 1e-13);
  }
}

/// The boundary values of a flow that swells and fades.
struct PulsingSwirl {
  SUMAC_FUNCTION Point<2> operator()(const Point<2>& x, double time) const {
    const double size = std::sin(2 * time) * std::sin(2 * time) * std::exp(x[0]);
    return size * Point<2>{std::cos(3 * x[1]), -std::sin(3 * x[1]) / 3};
  }
};

template <class Term>
void expect_orders(const Term& term, TimeScheme scheme, bool is_linear, int order_of_pressure) {
  const Flow flow(flow_space(square(3)));
  TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(1)), term);
  problem.dirichlet_values.add(flow.space(), 0, {}, PulsingSwirl());
  std::vector<Vector<double>> ends;
  for (const double step : {0.02, 0.01, 0.005}) {
    auto& u = ends.emplace_back(flow.create_vector());
    u.block(1).fill(4);
    const TimeResult result = TimeStepper(problem, {scheme, step}).advance(u, 0.2);
    EXPECT_EQ(result.failure + result.note, "");
    EXPECT_EQ(result.rejected_steps, 0);
    EXPECT_EQ(result.newton_iterations == 0, is_linear);
    EXPECT_NEAR(mean_pressure(flow, u), 0, 1e-12);
  }
  const auto order = [&](int field) {
    return std::log2(largest_difference(ends[0].block(field), ends[1].block(field)) /
                     largest_difference(ends[1].block(field), ends[2].block(field)));
  };
  EXPECT_GT(order(0), 1.7);
  EXPECT_NEAR(order(1), order_of_pressure, 0.3);
}

TEST(FlowInTime, ConvergesWithoutATimeDerivativeOfThePressure) {
  expect_orders(stokes(0.1), TimeScheme::sdirk2, /*is_linear=*/true, /*order_of_pressure=*/1);
  expect_orders(navier_stokes(0.1), TimeScheme::bdf2, /*is_linear=*/false, /*order_of_pressure=*/2);
}

TEST(FlowInTime, RefusesTheSchemesThatCannotMeetAConstraint) {
  const Flow flow(flow_space(square(2)));
  TransientProblem problem(WithDirectSolver(), flow, on_field<0>(capacity(1)), stokes(0.1));
  auto u = flow.create_vector();
  for (const TimeScheme scheme : {TimeScheme::dormand_prince, TimeScheme::crank_nicolson})
    EXPECT_THAT(message_of<InputError>([&] {
                  TimeStepper(problem, {scheme, 0.1}).advance(u, 1).require_success();
                }),
                HasSubstr("Choose backward_euler"));
}

}  // namespace
}  // namespace sumac::testing
