// A stepper that takes a saved state goes on as the one that saved it. No files are involved.

#include <cmath>

#include "solvers/saved_state.h"
#include "stencil.h"
#include "sumac/fields/interpolate.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/time_stepper.h"
#include "support/repeats.h"
#include "support/testing.h"

namespace sumac {
namespace {

using detail::SolverState;
using testing::expect_repeated;
using testing::expect_repeated_counts;
using ::testing::HasSubstr;
using testing::message_of;
using testing::relative_error;

struct Ripple {
  SUMAC_FUNCTION double operator()(const Point<2>& x, double t) const {
    return std::sin(3 * t + 1) * (1 + x[0] * x[1]);
  }
};

struct CubicSink {
  double strength;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return 0.005 * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return cos(5 * at.time()) - u - strength * u * u * u;
  }
};

struct Snapshot {
  SolverState state;
  Vector<double> u;
  Vector<double> velocity;
};

/// All that a program makes anew when it starts. The mesh has hanging nodes.
struct Simulation {
  explicit Simulation(const TimeOptions& options, bool is_linear = false)
      : is_second_order(options.scheme == TimeScheme::leapfrog ||
                        options.scheme == TimeScheme::generalized_alpha),
        problem(WithJacobi(), cells, physics(CubicSink{is_linear ? 0.0 : 1.0})),
        stepper(problem, options, solver) {
    problem.is_linear = is_linear;
    problem.dirichlet_values.add(cells.space(), {}, Ripple());
    interpolate(
        cells.space(), [](const Point<2>& x) { return Ripple()(x, 0); }, u);
  }

  static FunctionSpace<2> make_space() {
    auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
    mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.6; });
    return {mesh, 2, dirichlet({"xmin"})};
  }

  TimeResult advance(double end) {
    TimeResult result =
        is_second_order ? stepper.advance(u, velocity, end) : stepper.advance(u, end);
    EXPECT_EQ(result.failure, "");
    return result;
  }

  Snapshot save() { return {stepper.save_state(), u.clone(), velocity.clone()}; }

  /// Has the monitor save after so many further steps.
  void save_after(int n_steps, Snapshot& snapshot) {
    stepper.monitor = [this, n_steps, &snapshot](double, const Vector<double>&) mutable {
      if (--n_steps == 0) snapshot = save();
    };
  }

  void load(const Snapshot& snapshot) {
    SolverState state{snapshot.state.kind, snapshot.state.numbers, {}};
    for (const auto& [name, vector] : snapshot.state.vectors) state.vectors[name] = vector.clone();
    stepper.restore_state(std::move(state));
    u.copy_from(snapshot.u);
    velocity.copy_from(snapshot.velocity);
  }

  bool is_second_order;
  MatrixFree<Element<2, 2>> cells{make_space()};
  TransientProblem problem;
  GMRES<double> solver{{1e-11}};
  TimeStepper stepper;
  Vector<double> u = cells.create_vector();
  Vector<double> velocity = cells.create_vector();
};

/// Expects the same bits and counts from both at `end`.
void expect_same_end(Simulation& first, Simulation& second, double end) {
  const auto counts = [](const TimeResult& r) {
    return std::tuple(r.time, r.steps, r.rejected_steps, r.newton_iterations, r.linear_iterations);
  };
  const TimeResult expected = first.advance(end);
  expect_repeated_counts(counts(second.advance(end)), counts(expected));
  expect_repeated(second.u.copy_to_host(), first.u.copy_to_host());
  if (!first.is_second_order) return;
  expect_repeated(second.velocity.copy_to_host(), first.velocity.copy_to_host());
  const auto acceleration = first.stepper.acceleration().copy_to_host();
  expect_repeated(second.stepper.acceleration().copy_to_host(), acceleration);
}

TimeOptions with_step_control(TimeScheme scheme, double tolerance = 1e-6) {
  TimeOptions options{scheme, /*step=*/0.5};
  options.relative_tolerance = options.absolute_tolerance = tolerance;
  options.scale_absolute_tolerance = true;
  return options;
}

std::vector<TimeOptions> all_schemes() {
  std::vector<TimeOptions> all;
  for (int scheme = 0; scheme <= static_cast<int>(TimeScheme::generalized_alpha); ++scheme) {
    TimeOptions& options = all.emplace_back(TimeOptions{static_cast<TimeScheme>(scheme), 0.07});
    options.theta = 0.4;
    options.spectral_radius = 0.5;
  }
  all.push_back(with_step_control(TimeScheme::bogacki_shampine, 1e-4));
  all.push_back(with_step_control(TimeScheme::dormand_prince));
  return all;
}

constexpr TimeScheme multistep_schemes[] = {TimeScheme::bdf2, TimeScheme::generalized_alpha};

TEST(Resume, FromAMonitorGivesTheSameBitsWithEachScheme) {
  for (const TimeOptions& options : all_schemes()) {
    SCOPED_TRACE(static_cast<int>(options.scheme));
    Simulation first(options);
    Simulation second(options);
    Snapshot snapshot;
    first.save_after(2, snapshot);
    first.advance(0.3);
    second.load(snapshot);
    EXPECT_LT(second.stepper.time(), 0.3);
    second.advance(0.3);
    expect_same_end(first, second, 0.35);
  }
}

TEST(Resume, BetweenCallsGivesTheSameBitsWithEachScheme) {
  for (const TimeOptions& options : all_schemes()) {
    SCOPED_TRACE(static_cast<int>(options.scheme));
    Simulation first(options, /*is_linear=*/true);
    Simulation second(options, /*is_linear=*/true);
    first.advance(0.12);
    second.load(first.save());
    expect_same_end(first, second, 0.25);
  }
}

TEST(Resume, SavingKeepsTheHistory) {
  for (const TimeScheme scheme : multistep_schemes) {
    Simulation unsaved({scheme, 0.1});
    Simulation saved({scheme, 0.1});
    saved.stepper.monitor = [&](double, const Vector<double>&) { saved.save(); };
    unsaved.advance(0.4);
    saved.advance(0.4);
    EXPECT_LT(relative_error(saved.u, unsaved.u), 1e-9);
  }
}

TEST(Resume, DropsTheHistoryOfAChangedSolution) {
  for (const TimeScheme scheme : multistep_schemes) {
    Simulation unsaved({scheme, 0.1});
    Simulation first({scheme, 0.1});
    Simulation second({scheme, 0.1});
    unsaved.advance(0.2);
    first.advance(0.2);
    second.load(first.save());
    for (Simulation* run : {&unsaved, &first, &second})
      (run->is_second_order ? run->velocity : run->u).scale(2);
    expect_same_end(first, second, 0.3);
    unsaved.advance(0.3);
    EXPECT_LT(relative_error(second.u, unsaved.u), 1e-9);
  }
}

TEST(Resume, WorksAtTheStartAtTheEndAndTwiceInARow) {
  for (const TimeScheme scheme : multistep_schemes)
    for (const int n_steps : {0, 2}) {
      TimeOptions options{scheme, 0.1, /*start_time=*/1};
      Simulation first(options);
      Snapshot snapshot = first.save();
      first.save_after(n_steps, snapshot);
      if (n_steps > 0) first.advance(1.2);
      options.start_time = 5;
      Simulation second(options);
      Simulation third(options);
      second.load(snapshot);
      third.load(second.save());
      expect_same_end(first, third, first.stepper.time());
      expect_same_end(first, third, 1.3);
    }
}

TEST(Resume, TakesAUsedStepperBack) {
  Simulation first({TimeScheme::bdf2, 0.1});
  Simulation second({TimeScheme::bdf2, 0.1});
  Snapshot snapshot;
  first.save_after(2, snapshot);
  first.advance(0.4);
  first.load(snapshot);
  second.load(snapshot);
  EXPECT_EQ(first.stepper.time(), 0.2);
  expect_same_end(first, second, 0.4);
}

TEST(Resume, RefusesToSaveWithinAStep) {
  Simulation run({TimeScheme::bdf2, 0.1});
  run.solver.monitor = [&](int /*iteration*/, double /*residual*/) { run.save(); };
  EXPECT_THAT(message_of<UsageError>([&] { run.advance(0.1); }), HasSubstr("middle of a step"));
  EXPECT_EQ(run.save().state.numbers.at("time"), 0);
}

TEST(Resume, KeepsAStepThatAFailureHasHalved) {
  const TimeOptions options{TimeScheme::bdf2, 0.1};
  Simulation first(options, /*is_linear=*/true);
  Simulation second(options, /*is_linear=*/true);
  bool has_failed = false;
  first.problem.forcing = [&](Vector<double>& f, double time, const Vector<double>& /*u*/) {
    f.fill(0);
    if (time > 0.15 && !std::exchange(has_failed, true)) throw SolverError("A passing fault.");
  };
  first.stepper.monitor = [&](double time, const Vector<double>&) {
    if (time < 0.17) return;
    second.load(first.save());
    throw std::runtime_error("Stop.");
  };
  EXPECT_THROW(first.advance(0.5), std::runtime_error);
  first.stepper.monitor = {};
  expect_same_end(first, second, 0.5);
  const TimeResult result = second.advance(0.5);
  EXPECT_EQ(result.rejected_steps, 1);
  EXPECT_EQ(result.steps, 7);
}

TEST(Resume, FollowsNewOptions) {
  const auto further_steps = [](const TimeOptions& before, const TimeOptions& after) {
    Simulation first(before, /*is_linear=*/true);
    Simulation second(after, /*is_linear=*/true);
    const std::int64_t steps = first.advance(0.2).steps;
    second.load(first.save());
    const TimeResult result = second.advance(0.6);
    first.advance(0.6);
    EXPECT_LT(relative_error(second.u, first.u), 0.05);
    return result.steps - steps;
  };
  const TimeOptions fixed{TimeScheme::bdf2, 0.1};
  EXPECT_EQ(further_steps(fixed, {TimeScheme::bdf2, 0.05}), 8);
  EXPECT_EQ(further_steps(fixed, {TimeScheme::bdf2, 0.2}), 2);
  EXPECT_EQ(further_steps(fixed, {TimeScheme::rk4, 0.1}), 4);
  EXPECT_EQ(further_steps({TimeScheme::leapfrog, 0.1}, {TimeScheme::generalized_alpha, 0.1}), 4);

  const TimeOptions loose = with_step_control(TimeScheme::bogacki_shampine, 1e-3);
  TimeOptions bounded = loose;
  bounded.max_step = 0.04;
  EXPECT_EQ(further_steps(loose, fixed), 4);
  EXPECT_EQ(further_steps(loose, bounded), 10);
  EXPECT_GT(further_steps(loose, with_step_control(loose.scheme, 1e-5)),
            2 * further_steps(loose, loose));
}

TEST(Resume, RefusesAStateThatMakesNoSense) {
  Simulation first({TimeScheme::bdf2, 0.1}, /*is_linear=*/true);
  Simulation second({TimeScheme::bdf2, 0.1}, /*is_linear=*/true);
  first.advance(0.1);
  const auto refusal = [&](const auto& damage) {
    Snapshot snapshot = first.save();
    damage(snapshot.state);
    return message_of<InputError>([&] { second.load(snapshot); });
  };
  EXPECT_THAT(refusal([](SolverState& state) { state.kind = "NonlinearProblem"; }),
              HasSubstr("that of a NonlinearProblem"));
  EXPECT_THAT(refusal([](SolverState& state) { state.numbers["equation_order"] = 2; }),
              HasSubstr("Choose leapfrog or generalized_alpha"));
  for (const char* name : {"time", "equation_order", "steps", "last_step", "checksum"})
    EXPECT_THAT(refusal([&](SolverState& state) { state.numbers.erase(name); }), HasSubstr(name));
  for (const auto& entry : first.save().state.numbers)
    EXPECT_THAT(refusal([&](SolverState& state) { state.numbers[entry.first] = NAN; }),
                HasSubstr(entry.first));
  const std::pair<const char*, double> out_of_range[] = {
      {"steps", -1},    {"steps", 0.5},        {"steps", 1e300},
      {"last_step", 0}, {"equation_order", 3}, {"reduced_step", -1}};
  for (const auto& entry : out_of_range)
    EXPECT_THAT(refusal([&](SolverState& state) { state.numbers[entry.first] = entry.second; }),
                HasSubstr(entry.first));
  EXPECT_EQ(second.stepper.time(), 0);

  second.stepper.restore_state({"TimeStepper",
                                {{"time", 3},
                                 {"equation_order", 1},
                                 {"steps", 7},
                                 {"rejected_steps", 0},
                                 {"newton_iterations", 0},
                                 {"linear_iterations", 0},
                                 {"from_a_later_version", 1}},
                                {}});
  EXPECT_EQ(second.advance(3.1).steps, 8);
}

TEST(Resume, StillFindsThatTheLastStepWasUnstable) {
  const auto failure_of = [](Simulation& run) {
    run.problem.forcing = [&](Vector<double>& f, double time, const Vector<double>& u) {
      run.problem.mass(f, u);
      f.scale(time < 0.25 ? 0 : -200);
    };
    return run.stepper.advance(run.u, 0.4).failure;
  };
  Simulation first({TimeScheme::forward_euler, 0.1}, /*is_linear=*/true);
  Simulation second({TimeScheme::forward_euler, 0.1}, /*is_linear=*/true);
  Snapshot snapshot;
  first.save_after(4, snapshot);
  const std::string failure = failure_of(first);
  EXPECT_THAT(failure, HasSubstr("became unstable before t = 0.4"));
  second.load(snapshot);
  EXPECT_EQ(failure_of(second), failure);
}

/// du/dt + A u = 0 on a line whose number of points can change.
struct Rod : TimeProblem {
  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    stiffness.vmult(r, u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { m.copy_from(u); }
  MassMatrix mass_matrix() override { return {identity, {}, true}; }
  OperatorRef<double> linearize(double /*time*/, const Vector<double>& /*u*/,
                                double shift) override {
    return stage.emplace(testing::diffusion(identity.map->n_global(), shift / scale, scale));
  }
  PreconditionerRef<double> set_up_preconditioner() override {
    return std::as_const(jacobi.emplace(stage->diagonal()));
  }
  void drop_preconditioner() override { ++n_drops; }

  /// Returns a state on the new points.
  Vector<double> resize(GlobalIndex size, double new_scale = 1) {
    scale = new_scale;
    identity = testing::constant_stencil(size, {{0, 1, 0}});
    stiffness = testing::diffusion(size, 0, scale);
    return testing::tabulate(identity.map, [](GlobalIndex i) { return std::sin(i); });
  }

  double scale = 1;
  testing::Stencil<> identity = testing::constant_stencil(6, {{0, 1, 0}});
  testing::Stencil<> stiffness = testing::diffusion(6, 0);
  std::optional<testing::Stencil<>> stage;
  std::optional<Jacobi<double>> jacobi;
  int n_drops = 0;
};

TEST(Resume, GoesOnWithVectorsOfANewLayout) {
  const TimeOptions options{TimeScheme::bdf2, 0.1};
  for (const bool saves_before_adapting : {false, true}) {
    Rod rod;
    Rod other_rod;
    rod.is_linear = other_rod.is_linear = true;
    TimeStepper first(rod, options);
    TimeStepper second(other_rod, options);
    auto u = rod.resize(9);
    first.advance(u, 0.2).require_success();
    if (saves_before_adapting) second.restore_state(first.save_state());
    u = rod.resize(14);
    auto other_u = other_rod.resize(14);
    if (!saves_before_adapting) {
      first.advance(u, 0.3).require_success();
      second.restore_state(first.save_state());
      other_u.copy_from(u);
    }
    EXPECT_EQ(rod.n_drops + other_rod.n_drops, 2);
    first.advance(u, 0.5).require_success();
    second.advance(other_u, 0.5).require_success();
    EXPECT_EQ(other_u.copy_to_host(), u.copy_to_host());
  }
}

TEST(TimeStepper, EstimatesTheStabilityLimitOfANewLayout) {
  Rod rod;
  rod.is_linear = true;
  TimeStepper stepper(rod, {TimeScheme::rk4, 0.1});
  auto u = rod.resize(9);
  stepper.advance(u, 0.2).require_success();
  u = rod.resize(18, /*new_scale=*/4);
  const TimeResult result = stepper.advance(u, 0.4);
  EXPECT_THAT(result.failure, HasSubstr("stability limit"));
  EXPECT_EQ(result.time, 0.2);
}

// Files hold checksums. Another definition would make BDF2 start anew from each older file.
TEST(Resume, TheChecksumNeverChanges) {
  const auto of = [](const std::function<double(GlobalIndex)>& entry) {
    return detail::checksum(testing::tabulate(testing::line(100), entry));
  };
  EXPECT_EQ(of([](GlobalIndex i) { return 0.25 * (i - 50); }), 646279108163);
  EXPECT_EQ(of([](GlobalIndex i) { return -0.25 * (i - 49); }), 646279108163);
}

}  // namespace
}  // namespace sumac
