#include "sumac/solvers/time_stepper.h"

#include <malloc.h>

#include <cmath>
#include <set>

#include "sumac/base/log.h"
#include "sumac/fields/interpolate.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/richardson.h"
#include "support/kernels.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;
namespace tools = Kokkos::Tools::Experimental;
using testing::message_of;

using Gauss = Element<2, 2>;
using Lobatto = Element<2, 2, 1, 3, double, Quadrature::gauss_lobatto>;

/// The solution of all problems here. It lies in the space, so that the error is that in time.
struct Exact {
  template <class Number>
  SUMAC_FUNCTION Number operator()(const Point<2, Number>& x, Number t) const {
    return sin(2 * t + 1) * (1 + x[0] * x[0] + x[1]);
  }
};

constexpr double diffusivity = 0.01;

/// The source of the heat equation that `Exact` solves.
template <class Number>
SUMAC_FUNCTION Number heat_source(const Point<2, Number>& x, Number t) {
  return 2 * cos(2 * t + 1) * (1 + x[0] * x[0] + x[1]) - 2 * diffusivity * sin(2 * t + 1);
}

/// The heat equation with a cubic reaction, which vanishes on `Exact`.
struct Reaction {
  double strength;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return double{diffusivity} * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    const auto exact = Exact()(at.point(), at.time());
    return heat_source(at.point(), at.time()) + strength * (exact * exact * exact - u * u * u);
  }
};

struct LoadKernel {
  double time;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst) const {
    FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) {
      phi.submit_value(heat_source<typename Cell::Value>(cell.quadrature_point(q), time), q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

Mesh<2> square(bool has_hanging_nodes) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 2});
  if (has_hanging_nodes) mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.6; });
  return mesh;
}

struct Space {
  explicit Space(bool has_hanging_nodes = false)
      : space(square(has_hanging_nodes), 2, dirichlet_everywhere()) {}

  Vector<double> exact(double time) const {
    Vector<double> u(space.index_map());
    interpolate(
        space, [&](const Point<2>& x) { return Exact()(x, time); }, u);
    return u;
  }

  FunctionSpace<2> space;
};

/// A problem with the reaction of `strength`.
template <class Element = Gauss>
struct Problem : Space {
  explicit Problem(double strength = 0.1, bool has_hanging_nodes = false)
      : Space(has_hanging_nodes),
        matrix_free(space),
        problem(WithJacobi(), matrix_free, physics(Reaction{strength})) {
    problem.dirichlet_values.add(space, {}, Exact());
  }

  double error(const Vector<double>& u, double time) const {
    auto difference = exact(time);
    difference.add(-1, u);
    matrix_free.distribute_constraints(difference);
    return difference.max_norm();
  }

  /// The error at t = 1.
  double error_of(TimeProblem& of, const TimeOptions& options) const {
    CG cg({1e-12});
    auto u = exact(0);
    const TimeResult result = TimeStepper(of, options, cg).advance(u, 1);
    EXPECT_EQ(result.failure, "");
    EXPECT_EQ(result.rejected_steps, 0);
    return error(u, 1);
  }

  double order_of(TimeProblem& of, TimeOptions options) const {
    options.step = 1. / 16;
    const double coarse = error_of(of, options);
    options.step /= 2;
    return std::log2(coarse / error_of(of, options));
  }

  MatrixFree<Element> matrix_free;
  TransientProblem problem;
};

using Heat = Problem<>;

struct SchemeAndOrder {
  const char* name;
  TimeScheme scheme;
  int order;
};

class EachScheme : public ::testing::TestWithParam<SchemeAndOrder> {};

INSTANTIATE_TEST_SUITE_P(
    TimeStepper, EachScheme,
    ::testing::Values(SchemeAndOrder{"forward_euler", TimeScheme::forward_euler, 1},
                      SchemeAndOrder{"ssp_rk3", TimeScheme::ssp_rk3, 3},
                      SchemeAndOrder{"rk4", TimeScheme::rk4, 4},
                      SchemeAndOrder{"bogacki_shampine", TimeScheme::bogacki_shampine, 3},
                      SchemeAndOrder{"dormand_prince", TimeScheme::dormand_prince, 5},
                      SchemeAndOrder{"backward_euler", TimeScheme::backward_euler, 1},
                      SchemeAndOrder{"crank_nicolson", TimeScheme::crank_nicolson, 2},
                      SchemeAndOrder{"theta", TimeScheme::theta, 1},
                      SchemeAndOrder{"bdf2", TimeScheme::bdf2, 2},
                      SchemeAndOrder{"sdirk2", TimeScheme::sdirk2, 2},
                      SchemeAndOrder{"sdirk3", TimeScheme::sdirk3, 3}),
    [](const auto& info) { return info.param.name; });

TEST_P(EachScheme, ShowsItsOrderWithDirichletDataThatDependsOnTime) {
  Heat heat;
  TimeOptions options{GetParam().scheme};
  options.theta = 0.75;
  const double order = heat.order_of(heat.problem, options);
  EXPECT_GT(order, GetParam().order - 0.25);
  // Dormand and Prince made their leading error term so small that the next one shows.
  EXPECT_LT(order, GetParam().order + (options.scheme == TimeScheme::dormand_prince ? 1 : 0.25));
}

/// The labels of the allocations and kernels that Kokkos reports while it lives.
class Labels {
 public:
  static inline std::vector<std::string> allocations;
  static inline std::set<std::string> kernels;

  Labels() {
    allocations.clear();
    kernels.clear();
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          // Kokkos reports an empty allocation for each launch of GPU teams.
          if (bytes > 0) allocations.emplace_back(label);
        });
    const auto note = [](const char* label, std::uint32_t, std::uint64_t*) {
      kernels.insert(label);
    };
    tools::set_begin_parallel_for_callback(note);
    tools::set_begin_parallel_reduce_callback(note);
  }
  ~Labels() { tools::set_callbacks(before_); }

 private:
  tools::EventSet before_ = tools::get_callbacks();
};

/// Takes three steps to warm up, and watches three more.
void expect_quiet_steps(TimeProblem& problem, TimeScheme scheme, Vector<double> u) {
  TimeStepper stepper(problem, {scheme, 0.05});
  stepper.advance(u, 0.15).require_success();
  const Log log;
  const Labels labels;
  EXPECT_EQ(stepper.advance(u, 0.3).steps, 6);
  EXPECT_THAT(Labels::allocations, ::testing::IsEmpty());
  EXPECT_EQ(log.event("vector download").count + log.event("vector upload").count, 0);
  if (mpi::size(MPI_COMM_WORLD) > 1) return;  // The halo may pass through the host.
  const LogCounts coarse = log.event("coarse solve");
  EXPECT_EQ(coarse.gpu_to_cpu_count, on_gpu ? coarse.count : 0);
  EXPECT_EQ(log.total().gpu_to_cpu_count, coarse.gpu_to_cpu_count);
  EXPECT_EQ(log.total().cpu_to_gpu_count, coarse.cpu_to_gpu_count);
}

TEST_P(EachScheme, AllocatesAndTransfersNothingOnceWarm) {
  for (const bool is_linear : {false, true}) {
    Heat heat(is_linear ? 0 : 0.1);
    heat.problem.is_linear = is_linear;
    expect_quiet_steps(heat.problem, GetParam().scheme, heat.exact(0));
  }
}

TEST(TimeStepper, MovesOnlyTheCoarsestLevelWithMultigridAndLabelsAllItDoes) {
  const Labels labels;
  const Heat heat;
  TransientProblem problem(heat.matrix_free, physics(Reaction{0.1}));
  problem.dirichlet_values.add(heat.space, {}, Exact());
  EXPECT_NEAR(heat.order_of(problem, {TimeScheme::bdf2}), 2, 0.25);
  // Kokkos names an unlabelled kernel after its mangled type, which holds the namespace.
  const auto are_readable = ::testing::Each(::testing::Not(::testing::ContainsRegex("^$|sumac")));
  EXPECT_THAT(Labels::kernels, are_readable);
  EXPECT_THAT(Labels::allocations, are_readable);
  EXPECT_THAT(Labels::allocations, ::testing::Contains("vector"));
  expect_quiet_steps(problem, TimeScheme::bdf2, heat.exact(0));
}

TEST(TimeStepper, DoesNotGrowInMemoryOverTenThousandSteps) {
  if (mpi::rank(MPI_COMM_WORLD) > 0) return;
  const MatrixFree<Gauss> alone(
      {Mesh<2>::box({0, 0}, {1, 1}, {3, 2}, {}, MPI_COMM_SELF), 2, dirichlet_everywhere()});
  TransientProblem problem(alone, physics(Reaction{0.1}));
  problem.dirichlet_values.add(alone.space(), {}, Exact());
  auto u = alone.create_vector();
  TimeStepper stepper(problem, {TimeScheme::bdf2, 1. / 1024});
  stepper.advance(u, 100. / 1024).require_success();

  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap_bytes();
  EXPECT_EQ(stepper.advance(u, 10100. / 1024).steps, 10100);
  // The least that a step could leak is a block of 32 bytes.
  EXPECT_LT(heap_bytes(), before + 8 * 10000);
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
    Problem<Lobatto> heat(0.1, has_hanging_nodes);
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

/// How far the hanging entries of `u` are from the function's values.
double hanging_error(const Heat& heat, const Vector<double>& u) {
  auto complete = u.clone();
  heat.matrix_free.distribute_constraints(complete);
  complete.add(-1, u);
  return complete.max_norm();
}

TEST_P(EachScheme, LeavesTheFunctionsValuesAtHangingNodesAndRestartsFromThem) {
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
