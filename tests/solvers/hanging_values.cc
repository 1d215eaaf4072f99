// What time steps and continuation leave in the entries of hanging nodes.

#include "heat.h"
#include "sumac/solvers/newton.h"

namespace sumac {
namespace {

using testing::Heat;

class HangingValues : public ::testing::TestWithParam<testing::SchemeAndOrder> {};

INSTANTIATE_TEST_SUITE_P(TimeStepper, HangingValues, ::testing::ValuesIn(testing::schemes),
                         testing::scheme_name);

/// How far the hanging entries of `u` are from the function's values.
double hanging_error(const Heat& heat, const Vector<double>& u) {
  auto complete = u.clone();
  heat.matrix_free.distribute_constraints(complete);
  complete.add(-1, u);
  return complete.max_norm();
}

TEST_P(HangingValues, LeavesTheFunctionsValuesAtHangingNodesAndRestartsFromThem) {
  for (const bool is_linear : {false, true}) {
    Heat heat(is_linear ? 0 : 0.1, /*has_hanging_nodes=*/true);
    heat.problem.is_linear = is_linear;
    auto u = heat.exact(0);
    TimeStepper stepper(heat.problem, {GetParam().scheme, 0.01});
    stepper.monitor = [&](double, const Vector<double>& state) {
      EXPECT_LT(hanging_error(heat, state), 1e-14);
    };
    EXPECT_EQ(stepper.advance(u, 0.02).steps, 2);
    auto restart = heat.matrix_free.create_vector();
    restart.copy_from_host(u.copy_to_host());
    TimeStepper(heat.problem, {GetParam().scheme, 0.01, 0.02})
        .advance(restart, 0.04)
        .require_success();
    restart.add(-1, heat.exact(0.04));
    EXPECT_LT(restart.max_norm(), 5e-3);
  }
}

TEST(Continuation, FindsTheSteadyStateWithItsHangingValues) {
  Heat heat(1, /*has_hanging_nodes=*/true);
  CG cg;
  auto u = heat.matrix_free.create_vector();
  heat.problem.dirichlet_values.apply(0, u);
  Newton(cg).solve_by_continuation(heat.problem, u).require_success();
  auto r = u.clone();
  heat.problem.residual(r, 0, u);
  EXPECT_LT(r.max_norm(), 1e-11);
  EXPECT_LT(hanging_error(heat, u), 1e-14);

  // A guess that needs no step is completed, too.
  OperatorRef<double>(heat.problem.mass_matrix().matrix).copy_constrained(u, r);
  heat.problem.dirichlet_values.apply(0, u);
  EXPECT_GT(hanging_error(heat, u), 0.1);
  Newton(cg, {0, 1e-6}).solve_by_continuation(heat.problem, u).require_success();
  EXPECT_LT(hanging_error(heat, u), 1e-14);
}

}  // namespace
}  // namespace sumac
