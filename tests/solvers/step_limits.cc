// What bounds the steps of a time stepper: stability, and `max_step`.

#include <cmath>
#include <set>

#include "solvers/stencil.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;

/// du/dt + f(t, u, i) = 0 for each entry i of a short vector, with a mass matrix of one.
struct Uncoupled : TimeProblem {
  using Function = std::function<double(double t, double u, GlobalIndex i)>;
  explicit Uncoupled(Function f) : f(std::move(f)) {}

  void residual(Vector<double>& r, double time, const Vector<double>& u) override {
    const auto values = u.copy_to_host();
    r = testing::tabulate(map, [&](GlobalIndex i) { return f(time, values[map->to_local(i)], i); });
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { m.copy_from(u); }
  MassMatrix mass_matrix() override { return {identity, {}, true}; }
  Vector<double> constant(double value) const {
    return testing::tabulate(map, [=](GlobalIndex) { return value; });
  }

  Function f;
  testing::Stencil<> identity = testing::constant_stencil(50, {{0, 1, 0}});
  std::shared_ptr<const IndexMap> map = identity.map;
};

TEST(TimeStepper, RefusesAnExplicitStepBeyondTheStabilityLimit) {
  Uncoupled decay([](double, double u, GlobalIndex i) { return 2 * (i + 1) * u; });
  for (const auto& [scheme, limit] : {std::pair{TimeScheme::forward_euler, 0.02},
                                      {TimeScheme::ssp_rk3, 0.025127},
                                      {TimeScheme::rk4, 0.027853},
                                      {TimeScheme::dormand_prince, 0.033066}})
    for (const double size : {0.0, 1e-200, 1.0, 1e200}) {
      auto u = decay.constant(size);
      TimeStepper stepper(decay, {scheme, 1.01 * limit});
      EXPECT_NEAR(stepper.stability_limit(u), limit, 2e-3 * limit);
      const TimeResult result = stepper.advance(u, 10.1 * limit);
      EXPECT_THAT(result.failure, ::testing::ContainsRegex("stability limit.* 0\\.0[23]"));
      EXPECT_EQ(result.steps, 0);
      EXPECT_EQ(TimeStepper(decay, {scheme, 0.99 * limit}).advance(u, 9.9 * limit).failure, "");
    }
  EXPECT_EQ(TimeStepper(decay, {TimeScheme::crank_nicolson, 1}).stability_limit(decay.constant(1)),
            HUGE_VAL);
}

TEST(TimeStepper, StopsAnExplicitSchemeThatBecomesUnstableOnItsWay) {
  Uncoupled decay([](double t, double u, GlobalIndex) { return (t < 0.7 ? 1 : 400) * u; });
  auto u = decay.constant(1);
  const TimeResult result = TimeStepper(decay, {TimeScheme::forward_euler, 0.01}).advance(u, 0.8);
  EXPECT_THAT(result.failure, HasSubstr("about 0.005"));
  EXPECT_NEAR(result.time, 0.71, 0.011);
}

TEST(TimeStepper, GivesWavesTheLimitOfTheirImaginaryEigenvalues) {
  struct Advection : Uncoupled {
    Advection() : Uncoupled({}) {}
    void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
      r = testing::constant_stencil(50, {{-0.5, 0, 0.5}}) * u;
    }
  } advection;
  auto u = advection.constant(1);
  EXPECT_EQ(TimeStepper(advection, {TimeScheme::rk4, 2.8}).advance(u, 280).failure, "");
  EXPECT_THAT(TimeStepper(advection, {TimeScheme::rk4, 3.5}).advance(u, 35).failure,
              HasSubstr("stability limit"));
}

TEST(TimeStepper, KeepsToMaxStepAndToAScaledToleranceInAnyUnit) {
  std::set<std::int64_t> counts;
  for (const double unit : {1e-200, 1.0, 1e200}) {
    Uncoupled pulse([=](double t, double, GlobalIndex) { return t > 5 && t < 5.2 ? -unit : 0; });
    TimeOptions options{TimeScheme::dormand_prince, /*step=*/1};
    options.relative_tolerance = options.absolute_tolerance = 1e-7;
    options.scale_absolute_tolerance = true;
    options.max_step = 0.07;
    auto u = pulse.constant(unit);
    TimeStepper stepper(pulse, options);
    double last = 0;
    stepper.monitor = [&](double time, const Vector<double>&) {
      EXPECT_LE(time - std::exchange(last, time), 0.07 + 1e-14);
    };
    counts.insert(stepper.advance(u, 10).steps);
    EXPECT_NEAR(u.max_norm() / unit, 1.2, 1e-4);
  }
  EXPECT_LE(*counts.rbegin() - *counts.begin(), 2);
}

}  // namespace
}  // namespace sumac
