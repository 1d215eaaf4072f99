// The fields here are uniform, so each problem is an ordinary differential equation.

#include <cmath>

#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace sumac {
namespace {

/// A spring in series with a dashpot and a slider. The history is how far those two have given way,
/// and the time at which that was so.
struct SpringThatGivesWay {
  double fluidity;
  double strength;

  template <class U, class At>
  SUMAC_FUNCTION auto next_history(const U& u, const At& at) const {
    const auto dt = at.time() - at.coefficient(0, 1);
    const U force = (u - at.coefficient(0, 0)) / (1 + fluidity * dt);
    return Tensor<U, 2>{u - max(min(force, strength), -strength), at.time()};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, const At& at) const {
    return next_history(u, at)[0] - u;
  }
};

struct Specimen {
  explicit Specimen(const SpringThatGivesWay& law)
      : problem(WithJacobi(), cells, std::vector{physics(law, history)}) {}

  MatrixFree<Element<2, 1>> cells{FunctionSpace<2>(Mesh<2>::box({0, 0}, {1, 1}, {2, 1}), 1)};
  PointData<double> history = cells.create_point_data(2);
  TransientProblem problem;
  Vector<double> u = cells.create_vector();
};

TEST(HistoryInTime, ConvergesWithEachSchemeOfFirstOrder) {
  for (const TimeScheme scheme :
       {TimeScheme::forward_euler, TimeScheme::ssp_rk3, TimeScheme::rk4, TimeScheme::backward_euler,
        TimeScheme::crank_nicolson, TimeScheme::bdf2, TimeScheme::sdirk2, TimeScheme::sdirk3}) {
    // The force decays as exp(-2 t). The law's own steps are of first order.
    const auto error_with = [&](double step) {
      Specimen specimen({/*fluidity=*/1, /*strength=*/10});
      specimen.u.fill(1);
      TimeStepper(specimen.problem, {scheme, step}).advance(specimen.u, 1).require_success();
      return std::abs(specimen.history.max() - (1 - std::exp(-2)) / 2);
    };
    const double error = error_with(1. / 32);
    EXPECT_LT(error, 0.02) << static_cast<int>(scheme);
    EXPECT_LT(error_with(1. / 64), 0.55 * error) << static_cast<int>(scheme);
  }
}

TEST(HistoryInTime, IsCommittedBeforeTheMonitorAndNeverByARejectedStep) {
  Specimen specimen({/*fluidity=*/1, /*strength=*/10});
  specimen.u.fill(1);
  TimeOptions options{TimeScheme::bogacki_shampine, /*step=*/1};
  options.relative_tolerance = 1e-5;
  TimeStepper stepper(specimen.problem, options);
  double last_time = 0;
  double creep = 0;
  stepper.monitor = [&](double time, const Vector<double>& u) {
    const double dt = time - std::exchange(last_time, time);
    creep = (creep + dt * u.max_norm()) / (1 + dt);
    EXPECT_NEAR(specimen.history.max(0), creep, 1e-9);
    EXPECT_EQ(specimen.history.max(1), time);
  };
  const TimeResult result = stepper.advance(specimen.u, 1);
  result.require_success();
  EXPECT_GT(result.rejected_steps, 0);
  EXPECT_THROW(specimen.problem.on_accepted_step(1, Vector<double>()), UsageError);
}

TEST(HistoryInTime, KeepsThePermanentSetOfAnOscillator) {
  for (const TimeScheme scheme : {TimeScheme::leapfrog, TimeScheme::generalized_alpha}) {
    Specimen specimen({/*fluidity=*/0, /*strength=*/1});
    auto velocity = specimen.cells.create_vector();
    velocity.fill(2);
    TimeStepper(specimen.problem, {scheme, 0.02})
        .advance(specimen.u, velocity, 4)
        .require_success();
    // Of an energy of 2, the spring takes 1/2 and the slider the rest. Then the mass swings back.
    const double time_of_peak = M_PI / 6 + std::sqrt(3);
    EXPECT_NEAR(specimen.history.min(), 1.5, 1e-3);
    EXPECT_NEAR(specimen.u.max_norm(), 1.5 + std::cos(4 - time_of_peak), 1e-3);
  }
}

}  // namespace
}  // namespace sumac
