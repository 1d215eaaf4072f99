#include "sumac/solvers/ramping.h"

#include "solvers/stencil.h"
#include "sumac/solvers/gmres.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

/// f(u, share) = 0 for each entry on its own.
struct RampedRoots {
  using Function = std::function<double(double u, double share)>;
  static constexpr GlobalIndex size = 6;

  void residual(Vector<double>& r, const Vector<double>& u) const {
    std::vector<double> values = u.copy_to_host();
    for (double& value : values) value = f(value, share);
    r.copy_from_host(values);
  }

  void linearize(const Vector<double>& u) {
    const GlobalIndex first = u.index_map()->first_owned();
    matrix = std::make_unique<Stencil<>>(size, [&, first, at = u.copy_to_host()](GlobalIndex i) {
      return Row{{0, derivative(at[i - first], share), 0}};
    });
  }

  const Stencil<>& jacobian() const { return *matrix; }
  static PreconditionerRef<double> preconditioner() { return {}; }

  NewtonResult ramp(Newton& newton, Vector<double>& u) {
    u = tabulate(constant_stencil(size, Row{}).map, [](GlobalIndex) { return 1.5; });
    return solve_by_ramping(newton, *this, u, [this](double next) { share = next; });
  }

  Function f;
  Function derivative;
  double share = 0;
  std::unique_ptr<Stencil<>> matrix{};
};

TEST(Ramping, ReachesARootThatNewtonCannotStartFor) {
  RampedRoots problem{[](double u, double share) { return std::log(u - 5 * share); },
                      [](double u, double share) { return 1 / (u - 5 * share); }};
  GMRES gmres;
  Newton newton(gmres, {1e-12});
  Vector<double> u;
  EXPECT_TRUE(problem.ramp(newton, u).converged());
  EXPECT_NEAR(u.max_norm(), 6, 1e-11);
  EXPECT_EQ(problem.share, 1);
  EXPECT_EQ(newton.rule.relative_tolerance, 1e-12);
  EXPECT_FALSE(newton.rule.max_iterations);
}

TEST(Ramping, GoesBackFromASmallResidualThatIsNoRoot) {
  const auto is_trap = [](double u, double share) { return share == 1 && u < 3; };
  RampedRoots problem{[&](double u, double share) {
                        return is_trap(u, share) ? (u - 2) * (u - 2) + 1e-6 : u - 1 - 5 * share;
                      },
                      [&](double u, double share) { return is_trap(u, share) ? 2 * (u - 2) : 1; }};
  GMRES gmres;
  Newton newton(gmres);
  Vector<double> u;
  EXPECT_TRUE(problem.ramp(newton, u).converged());
  EXPECT_NEAR(u.max_norm(), 6, 1e-9);
}

TEST(Ramping, KeepsToALowLimitOfIterations) {
  RampedRoots problem{[](double u, double share) { return share == 0 ? u - 1 : (u - 2) * (u - 2); },
                      [](double u, double share) { return share == 0 ? 1 : 2 * (u - 2); }};
  GMRES gmres;
  Newton newton(gmres, {1e-12, 0, 9});
  Vector<double> u;
  const NewtonResult result = problem.ramp(newton, u);
  EXPECT_EQ(result.reason, StopReason::iteration_limit);
  EXPECT_EQ(problem.share, 1);
  EXPECT_LT(result.iterations, 20);
}

TEST(Ramping, StopsWhereTheRootsEnd) {
  RampedRoots problem{[](double u, double share) { return u * u + 2.5 * share - 1; },
                      [](double u, double /*share*/) { return 2 * u; }};
  GMRES gmres;
  Newton newton(gmres);
  Vector<double> u;
  const NewtonResult result = problem.ramp(newton, u);
  EXPECT_FALSE(result.converged());
  EXPECT_NE(result.message().find("no further than a share of 0."), std::string::npos);
  EXPECT_NEAR(problem.share, 0.4, 0.01);
  EXPECT_NEAR(problem.f(u.max_norm(), problem.share), 0, 1e-3);
}

}  // namespace
}  // namespace sumac::testing
