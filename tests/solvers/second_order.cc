#include <cmath>

#include "stencil.h"
#include "sumac/base/log.h"
#include "sumac/fields/interpolate.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;
using testing::message_of;

/// The exact solution. It is periodic in y, and lies in the space, so all error comes from time.
struct Swing {
  template <class Number>
  SUMAC_FUNCTION Number operator()(const Point<2, Number>& x, Number t) const {
    return sin(2 * t + 1) * (1 + x[0] * x[0]);
  }
};

/// With the density 1 + x, `Swing` solves this wave equation with a cubic spring.
struct Membrane {
  double spring;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return 0.05 * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    const auto exact = Swing()(at.point(), at.time());
    return -4 * (1 + at.point()[0]) * exact - 0.1 * sin(2 * at.time() + 1) +
           spring * (exact * exact * exact - u * u * u);
  }
};

Mesh<2> strip(bool has_dependent_nodes) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {3, 3}, {false, has_dependent_nodes});
  if (has_dependent_nodes) mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.6; });
  return mesh;
}

template <Quadrature quadrature = Quadrature::gauss>
struct Wave {
  explicit Wave(bool has_dependent_nodes, double spring = 0.5)
      : space(strip(has_dependent_nodes), 2, dirichlet({"xmin", "xmax"})),
        matrix_free(space),
        problem(WithJacobi(), matrix_free, physics(Membrane{spring}),
                capacity(coefficient([](const Point<2>& x) { return 1 + x[0]; }))) {
    problem.dirichlet_values.add(space, {}, Swing());
  }

  /// A derivative of the solution by time.
  Vector<double> exact(int order, double time) const {
    auto u = matrix_free.create_vector();
    interpolate(
        space,
        [&](const Point<2>& x) { return (1 << order) * Swing()(x, time + order * M_PI / 4); }, u);
    return u;
  }

  /// The errors of u, its velocity and its acceleration at t = 1. Successive calls of `advance`
  /// cover the fractions `shares` of a step, in turn.
  Tensor<double, 3> errors(TimeScheme scheme, double step, const std::vector<double>& shares) {
    TimeOptions options{scheme, step};
    options.spectral_radius = 0.5;
    CG cg({1e-12});
    TimeStepper stepper(problem, options, cg);
    auto u = exact(0, 0);
    auto velocity = exact(1, 0);
    for (std::size_t call = 0; stepper.time() < 1; ++call) {
      const double end = std::min(1.0, stepper.time() + step * shares[call % shares.size()]);
      const TimeResult result = stepper.advance(u, velocity, end);
      result.require_success();
      EXPECT_EQ(result.rejected_steps, 0);
    }
    const auto error = [&](int order, const Vector<double>& found) {
      auto difference = exact(order, 1);
      difference.add(-1, found);
      return difference.max_norm();
    };
    return {error(0, u), error(1, velocity), error(2, stepper.acceleration())};
  }

  void expect_second_order(TimeScheme scheme, const std::vector<double>& shares) {
    const auto coarse = errors(scheme, 1. / 32, shares);
    const auto fine = errors(scheme, 1. / 64, shares);
    for (int order = 0; order < 3; ++order) {
      EXPECT_NEAR(std::log2(coarse[order] / fine[order]), 2, 0.2) << "derivative " << order;
      EXPECT_LT(fine[order], 3e-3 * (1 << 2 * order));
    }
  }

  FunctionSpace<2> space;
  MatrixFree<Element<2, 2, 1, 3, double, quadrature>> matrix_free;
  TransientProblem problem;
};

class SecondOrder : public ::testing::TestWithParam<TimeScheme> {};

INSTANTIATE_TEST_SUITE_P(TimeStepper, SecondOrder,
                         ::testing::Values(TimeScheme::leapfrog, TimeScheme::generalized_alpha),
                         [](const auto& info) {
                           return info.param == TimeScheme::leapfrog ? "leapfrog" : "alpha";
                         });

TEST_P(SecondOrder, HoldsWithMovingWallsOnHangingAndPeriodicNodes) {
  Wave<>(true).expect_second_order(GetParam(), {1000});
}

TEST_P(SecondOrder, HoldsOverCallsWithDifferingSteps) {
  Wave<> wave(true);
  wave.expect_second_order(GetParam(), {1, 0.875, 0.75, 0.625, 0.75});
  wave.expect_second_order(GetParam(), {1e-7, 1 - 1e-7, 0.25, 2.75});
}

TEST_P(SecondOrder, DividesByADiagonalMass) {
  Wave<Quadrature::gauss_lobatto> wave(false);
  const Log log;
  wave.expect_second_order(GetParam(), {1000});
  EXPECT_EQ(log.event("CG").count == 0, GetParam() == TimeScheme::leapfrog);
}

TEST_P(SecondOrder, KnowsTheAccelerationBeforeTheFirstStep) {
  Wave<> wave(true);
  TimeStepper stepper(wave.problem, {GetParam(), 0.01, /*start_time=*/0.5});
  EXPECT_THAT(message_of<UsageError>([&] { stepper.acceleration(); }), HasSubstr("advance(u, "));
  auto u = wave.exact(0, 0.5);
  auto velocity = wave.exact(1, 0.5);
  stepper.advance(u, velocity, 0.5).require_success();
  EXPECT_LT(testing::relative_error(stepper.acceleration(), wave.exact(2, 0.5)), 1e-4);
  // The reaction is the slope times the tension only if it counts the inertia of the wall's nodes.
  EXPECT_NEAR(wave.problem.reaction({"xmax"}, 0.5, u, stepper.acceleration())[0],
              0.05 * 2 * std::sin(2), 1e-4);
}

TEST_P(SecondOrder, AllocatesNothingOnceWarmAndKeepsItsPreconditioner) {
  namespace tools = Kokkos::Tools::Experimental;
  for (const bool is_linear : {false, true}) {
    Wave<> wave(true, is_linear ? 0 : 0.5);
    wave.problem.is_linear = is_linear;
    TimeStepper stepper(wave.problem, {GetParam(), 0.02});
    auto u = wave.exact(0, 0);
    auto velocity = wave.exact(1, 0);
    stepper.monitor = [&](double, const Vector<double>&) { stepper.acceleration(); };
    stepper.advance(u, velocity, 0.06).require_success();

    const Log log;
    static int allocations;
    allocations = 0;
    const tools::EventSet before = tools::get_callbacks();
    tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                         std::uint64_t bytes) { allocations += bytes > 0; });
    EXPECT_EQ(stepper.advance(u, velocity, 0.12).steps, 6);
    tools::set_callbacks(before);
    EXPECT_EQ(allocations, 0);
    EXPECT_EQ(log.event("stage preconditioner").count, 0);
    EXPECT_EQ(log.event("vector download").count + log.event("vector upload").count, 0);
  }
}

TEST_P(SecondOrder, KeepsTheLastGoodStateAfterAFailure) {
  Wave<> wave(false);
  wave.problem.forcing = [](Vector<double>& f, double time, const Vector<double>&) {
    f.fill(time > 0.11 && mpi::rank(MPI_COMM_WORLD) == 0 ? NAN : 0);
  };
  TimeOptions options{GetParam(), 0.02};
  options.min_step = 0.015;
  TimeStepper stepper(wave.problem, options);
  auto u = wave.exact(0, 0);
  auto velocity = wave.exact(1, 0);
  EXPECT_THAT(stepper.advance(u, velocity, 1).failure, HasSubstr("NaN"));
  EXPECT_NEAR(stepper.time(), 0.1, 1e-14);
  EXPECT_LT(testing::relative_error(velocity, wave.exact(1, 0.1)), 1e-3);
  wave.problem.forcing = nullptr;
  stepper.advance(u, velocity, 0.2).require_success();
  EXPECT_LT(testing::relative_error(u, wave.exact(0, 0.2)), 1e-3);
}

/// Unit masses on springs of their own. The stiffest has the angular frequency `fastest`, and the
/// softest half of that.
struct Oscillators : TimeProblem {
  explicit Oscillators(double fastest) : fastest(fastest) { is_linear = true; }

  testing::Stencil<> springs() const {
    return {21, [top = fastest](GlobalIndex i) {
              return testing::Row{{0, std::pow(top * (20 + i) / 40, 2), 0}};
            }};
  }
  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    stiffness.vmult(r, u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { m.copy_from(u); }
  MassMatrix mass_matrix() override { return {*this, {}, true}; }
  OperatorRef<double> linearize(double /*time*/, const Vector<double>& /*u*/,
                                double shift) override {
    stage.shift = shift;
    return stage;
  }
  /// Applies the mass matrix, which is the identity.
  static void vmult(Vector<double>& dst, const Vector<double>& src) { dst.copy_from(src); }
  double energy() const { return velocity.dot(velocity) + u.dot(stiffness * u); }

  struct Stage {
    void vmult(Vector<double>& dst, const Vector<double>& src) const {
      stiffness.vmult(dst, src);
      dst.add(shift, src);
    }
    const testing::Stencil<>& stiffness;
    double shift;
  };

  double fastest;
  testing::Stencil<> stiffness = springs();
  Stage stage{stiffness, 0};
  Vector<double> u = testing::tabulate(stiffness.map, [](GlobalIndex) { return 1.0; });
  Vector<double> velocity{stiffness.map};
};

TimeOptions alpha_with(double spectral_radius) {
  TimeOptions options{TimeScheme::generalized_alpha, 1};
  options.spectral_radius = spectral_radius;
  return options;
}

/// The least and the largest energy over 200 steps, relative to the first.
std::pair<double, double> energy_range(double fastest, const TimeOptions& options) {
  Oscillators chain(fastest);
  const double first = chain.energy();
  std::pair range{1.0, 1.0};
  TimeStepper stepper(chain, options);
  stepper.monitor = [&](double, const Vector<double>&) {
    range = {std::min(range.first, chain.energy() / first),
             std::max(range.second, chain.energy() / first)};
  };
  stepper.advance(chain.u, chain.velocity, 200).require_success();
  return range;
}

TEST(SecondOrderInTime, KeepsTheEnergyUnlessItIsToDamp) {
  const auto [least, largest] = energy_range(5, alpha_with(1));
  EXPECT_NEAR(least, 1, 1e-7);
  EXPECT_NEAR(largest, 1, 1e-7);
  // The energy of leapfrog swings by (omega h / 2)^2, and does not drift.
  const auto leapfrog = energy_range(0.2, {TimeScheme::leapfrog, 1});
  EXPECT_GT(leapfrog.first, 1 - 0.01);
  EXPECT_LT(leapfrog.second, 1 + 1e-12);
  EXPECT_GT(energy_range(0.05, alpha_with(0.5)).first, 0.999);
}

TEST(SecondOrderInTime, DampsFastModesByTheSpectralRadiusWithNoOvershoot) {
  for (const double radius : {0.0, 0.5, 0.9}) {
    Oscillators chain(1e5);
    TimeStepper stepper(chain, alpha_with(radius));
    stepper.advance(chain.u, chain.velocity, 20).require_success();
    const double before = chain.u.max_norm();
    stepper.advance(chain.u, chain.velocity, 21).require_success();
    // The root is a double one, so the amplitude falls as radius^n times a linear function of n.
    EXPECT_NEAR(chain.u.max_norm() / before, radius, 0.04);
    EXPECT_LT(energy_range(1e5, alpha_with(radius)).second, 1 + 1e-6);
  }
}

TEST(SecondOrderInTime, StaysStableWhereLongAndShortStepsAlternate) {
  for (const double fastest : {3.0, 1e3})
    for (const double short_step : {0.01, 0.3, 0.85}) {
      Oscillators chain(fastest);
      const double first = chain.energy();
      TimeStepper stepper(chain, alpha_with(0.5));
      for (int call = 0; call < 40; ++call)
        stepper.advance(chain.u, chain.velocity, stepper.time() + (call % 2 == 0 ? 1 : short_step))
            .require_success();
      EXPECT_LT(chain.energy(), first);
    }
}

TEST(SecondOrderInTime, RefusesALeapfrogStepBeyondTheStabilityLimit) {
  Oscillators chain(100);
  TimeStepper stepper(chain, {TimeScheme::leapfrog, 0.02001});
  EXPECT_NEAR(stepper.stability_limit(chain.u), 0.02, 4e-5);
  const TimeResult result = stepper.advance(chain.u, chain.velocity, 0.2001);
  EXPECT_THAT(result.failure, ::testing::ContainsRegex("limit.* 0\\.02 .*generalized alpha"));
  EXPECT_EQ(result.steps, 0);
  TimeStepper(chain, {TimeScheme::leapfrog, 0.0199})
      .advance(chain.u, chain.velocity, 19.9)
      .require_success();
  EXPECT_LT(chain.u.max_norm(), 1 + 1e-9);
  EXPECT_EQ(TimeStepper(chain, alpha_with(0.5)).stability_limit(chain.u), HUGE_VAL);
}

TEST(SecondOrderInTime, RefusesCallsThatDoNotFitTheScheme) {
  Oscillators chain(1);
  const auto advance = [&](const TimeOptions& options, Vector<double>& velocity) {
    TimeStepper(chain, options).advance(chain.u, velocity, 1).require_success();
  };
  EXPECT_THAT(message_of<UsageError>([&] {
                advance({TimeScheme::sdirk2, 1}, chain.velocity);
              }),
              HasSubstr("Choose leapfrog or generalized_alpha"));
  EXPECT_THAT(message_of<UsageError>(
                  [&] { TimeStepper(chain, alpha_with(1)).advance(chain.u, 1).require_success(); }),
              HasSubstr("Call advance(u, velocity, end_time)"));
  EXPECT_THAT(message_of<UsageError>([&] { advance(alpha_with(1), chain.u); }),
              HasSubstr("same vector"));
  Vector<double> other(testing::line(5));
  EXPECT_THAT(message_of<UsageError>([&] { advance(alpha_with(1), other); }),
              HasSubstr("The velocity"));
  EXPECT_THAT(message_of<InputError>([&] { advance(alpha_with(1.5), chain.velocity); }),
              HasSubstr("spectral_radius is 1.5"));

  struct Massless : Oscillators {
    using Oscillators::Oscillators;
    bool is_mass_singular() override { return true; }
  } massless(1);
  TimeStepper stepper(massless, alpha_with(1));
  EXPECT_THAT(message_of<InputError>(
                  [&] { stepper.advance(massless.u, massless.velocity, 1).require_success(); }),
              HasSubstr("make the capacity positive"));
}

}  // namespace
}  // namespace sumac
