#include "sumac/solvers/time_stepper.h"

#include <cmath>

#include "heat.h"
#include "sumac/base/log.h"
#include "sumac/solvers/richardson.h"
#include "support/kernels.h"

namespace sumac {
namespace {

using testing::diffusivity;
using testing::Exact;
using ::testing::HasSubstr;
using testing::Heat;
using testing::message_of;

using Lobatto = Element<2, 2, 1, 3, double, Quadrature::gauss_lobatto>;

struct LoadKernel {
  double time;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst) const {
    FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) {
      phi.submit_value(testing::heat_source<typename Cell::Value>(cell.quadrature_point(q), time),
                       q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

class EachScheme : public ::testing::TestWithParam<testing::SchemeAndOrder> {};

INSTANTIATE_TEST_SUITE_P(TimeStepper, EachScheme, ::testing::ValuesIn(testing::schemes),
                         testing::scheme_name);

TEST_P(EachScheme, ShowsItsOrderWithDirichletDataThatDependsOnTime) {
  Heat heat;
  TimeOptions options{GetParam().scheme};
  options.theta = 0.75;
  const double order = heat.order_of(heat.problem, options);
  EXPECT_GT(order, GetParam().order - 0.25);
  // Dormand and Prince made their leading error term so small that the next one shows.
  EXPECT_LT(order, GetParam().order + (options.scheme == TimeScheme::dormand_prince ? 1 : 0.25));
}

TEST(TimeStepper, TakesKernelsAndFormsWithALoadThatDependsOnTime) {
  const Heat heat(0, /*has_hanging_nodes=*/true);
  const auto k = coefficient([](const Point<2>&) { return diffusivity; });
  TransientProblem problem(WithJacobi(), heat.matrix_free,
                           cell_term(testing::HelmholtzKernel{0}, k));
  problem.dirichlet_values.add(heat.space, {}, Exact());
  problem.forcing = [&](Vector<double>& f, double time, const Vector<double>& u) {
    heat.matrix_free.cell_loop(LoadKernel{time}, u, f);
  };
  const Log log;
  EXPECT_NEAR(heat.order_of(problem, {TimeScheme::crank_nicolson}), 2, 0.25);
  EXPECT_EQ(log.event("stage Jacobian").count, 2);
  EXPECT_EQ(log.event("Newton").count, 0);
  EXPECT_NEAR(heat.order_of(problem, {TimeScheme::ssp_rk3}), 3, 0.25);
}

TEST(TimeStepper, DividesByTheMassMatrixOnlyWhereItIsDiagonal) {
  for (const bool has_hanging_nodes : {false, true}) {
    testing::Problem<Lobatto> heat(0.1, has_hanging_nodes);
    const Log log;
    EXPECT_NEAR(heat.order_of(heat.problem, {TimeScheme::ssp_rk3}), 3, 0.25);
    EXPECT_EQ(log.event("CG").count > 0, has_hanging_nodes);
  }
}

TEST(TimeStepper, NoticesAProblemThatIsWronglyCalledLinear) {
  Heat heat(1);
  const double error = heat.error_of(heat.problem, {TimeScheme::sdirk3, 0.1});
  heat.problem.is_linear = true;
  EXPECT_NEAR(heat.error_of(heat.problem, {TimeScheme::sdirk3, 0.1}), error, 1e-8);
}

TEST(TimeStepper, GetsTheSameStagesFromRichardson) {
  Heat heat;
  Richardson richardson({1e-12});
  auto u = heat.exact(0);
  TimeStepper(heat.problem, {TimeScheme::bdf2, 0.25}, richardson).advance(u, 1).require_success();
  EXPECT_NEAR(heat.error(u, 1), heat.error_of(heat.problem, {TimeScheme::bdf2, 0.25}), 1e-10);
}

TEST(TimeStepper, DampsStiffModesInOneStepIfLStable) {
  Heat heat(0);
  const auto remainder = [&](TimeScheme scheme) {
    TransientProblem decay(WithJacobi(), heat.matrix_free,
                           cell_term(testing::HelmholtzKernel{1e8},
                                     coefficient([](const Point<2>&) { return diffusivity; })));
    auto u = heat.exact(0);
    set_dirichlet_values(
        heat.space, {}, [](const Point<2>&) { return 0.0; }, u);
    TimeStepper(decay, {scheme, 1}).advance(u, 1).require_success();
    return u.max_norm();
  };
  EXPECT_LT(remainder(TimeScheme::sdirk2), 1e-6);
  EXPECT_LT(remainder(TimeScheme::sdirk3), 1e-6);
  EXPECT_GT(remainder(TimeScheme::crank_nicolson), 1);
}

TEST(TimeStepper, LandsExactlyOnEachOutputTime) {
  Heat heat;
  for (const TimeScheme scheme : {TimeScheme::bdf2, TimeScheme::rk4}) {
    auto u = heat.exact(-0.1);
    TimeStepper stepper(heat.problem, {scheme, 0.03, /*start_time=*/-0.1});
    double last = -0.1;
    stepper.monitor = [&](double time, const Vector<double>&) {
      EXPECT_GT(time, last);
      EXPECT_LE(time - last, 0.03 + 1e-15);
      last = time;
    };
    for (const double time : {0.2, 0.2, 0.2 + 1e-9, 1. / 3, 0.7}) {
      EXPECT_EQ(stepper.advance(u, time).time, time);
      EXPECT_EQ(last, time);
      EXPECT_LT(heat.error(u, time), 5e-3);
    }
    EXPECT_EQ(stepper.advance(u, 0.7).steps, 10 + 1 + 5 + 13);
  }
}

TEST(TimeStepper, KeepsTheHistoryOfBdf2UnlessTheStateIsChanged) {
  Heat heat;
  const TimeOptions options{TimeScheme::bdf2, 0.125};
  auto u = heat.exact(0);
  TimeStepper stepper(heat.problem, options);
  stepper.advance(u, 0.5).require_success();
  stepper.advance(u, 1).require_success();
  EXPECT_NEAR(heat.error(u, 1), heat.error_of(heat.problem, options), 1e-9);

  u.scale(0.5);
  auto fresh = u.clone();
  stepper.advance(u, 1.25).require_success();
  TimeStepper(heat.problem, {TimeScheme::bdf2, 0.125, 1}).advance(fresh, 1.25).require_success();
  fresh.add(-1, u);
  EXPECT_LT(fresh.max_norm(), 1e-9);
}

TEST(TimeStepper, FitsItsStepsToTheTolerance) {
  Heat heat;
  for (const TimeScheme scheme : {TimeScheme::bogacki_shampine, TimeScheme::dormand_prince}) {
    std::int64_t steps_before = 0;
    for (const double tolerance : {1e-4, 1e-7}) {
      TimeOptions options{scheme, /*step=*/1};
      options.relative_tolerance = options.absolute_tolerance = tolerance;
      auto u = heat.exact(0);
      const TimeResult result = TimeStepper(heat.problem, options).advance(u, 1);
      EXPECT_EQ(result.time, 1);
      EXPECT_LT(heat.error(u, 1), 20 * tolerance);
      EXPECT_GT(result.rejected_steps, 0);
      EXPECT_LT(result.rejected_steps, 8);
      EXPECT_GT(result.steps, steps_before);
      EXPECT_LT(result.steps, scheme == TimeScheme::dormand_prince ? 40 : 400);
      steps_before = result.steps;
    }
  }
}

TEST(TimeStepper, RetriesAFailedStepWithHalfOfItAndRecovers) {
  Heat heat;
  bool has_failed = false;
  heat.problem.forcing = [&](Vector<double>& f, double time, const Vector<double>&) {
    f.fill(time > 0.25 && !std::exchange(has_failed, true) ? NAN : 0);
  };
  auto u = heat.exact(0);
  TimeStepper stepper(heat.problem, {TimeScheme::bdf2, 0.1});
  std::vector<double> times;
  stepper.monitor = [&](double time, const Vector<double>&) { times.push_back(time); };
  const TimeResult result = stepper.advance(u, 0.6);
  EXPECT_EQ(result.rejected_steps, 1);
  EXPECT_THAT(times, ::testing::Pointwise(::testing::DoubleNear(1e-15),
                                          {0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6}));
  EXPECT_LT(heat.error(u, 0.6), 0.03);
}

TEST_P(EachScheme, ReportsALastingFailureAndKeepsTheLastGoodState) {
  Heat heat;
  heat.problem.forcing = [](Vector<double>& f, double time, const Vector<double>&) {
    // Only one rank gets a NaN, and all must stop together.
    f.fill(time > 0.27 && mpi::rank(MPI_COMM_WORLD) == mpi::size(MPI_COMM_WORLD) - 1 ? NAN : 0);
  };
  auto u = heat.exact(0);
  auto last_good = u.clone();
  TimeOptions options{GetParam().scheme, 0.1};
  options.min_step = 0.02;
  TimeStepper stepper(heat.problem, options);
  stepper.monitor = [&](double, const Vector<double>& state) { last_good.copy_from(state); };
  const TimeResult result = stepper.advance(u, 1);
  EXPECT_THAT(message_of<SolverError>([&] { result.require_success(); }),
              ::testing::ContainsRegex("stopped at t = 0\\.[23].*NaN"));
  EXPECT_EQ(result.time, stepper.time());
  last_good.add(-1, u);
  EXPECT_EQ(last_good.max_norm(), 0);

  heat.problem.forcing = nullptr;
  EXPECT_TRUE(stepper.advance(u, 0.4).succeeded());
  EXPECT_LT(heat.error(u, 0.4), 0.3);
}

TEST(TimeStepper, RefusesOptionsThatMakeNoSense) {
  Heat heat;
  const auto refusal = [&](const TimeOptions& options, double end = 1) {
    auto u = heat.exact(0);
    return message_of<InputError>(
        [&] { TimeStepper(heat.problem, options).advance(u, end).require_success(); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("step is 0"));
  EXPECT_THAT(refusal({TimeScheme::rk4, NAN}), HasSubstr("step is nan"));
  EXPECT_THAT(refusal({TimeScheme::theta, 0.1, 0, 1.5}), HasSubstr("theta is 1.5"));
  EXPECT_THAT(refusal({TimeScheme::rk4, 0.1, 0, 0.5, 1e-6}), HasSubstr("dormand_prince"));
  EXPECT_THAT(refusal({TimeScheme::rk4, 0.1}, -1), HasSubstr("end time is -1"));
  EXPECT_THAT(refusal({TimeScheme::rk4, 0.1}, INFINITY), HasSubstr("end time is inf"));
  TimeOptions options{TimeScheme::rk4, 0.1};
  options.max_step = 0;
  EXPECT_THAT(refusal(options), HasSubstr("max_step is 0"));
}

}  // namespace
}  // namespace sumac
