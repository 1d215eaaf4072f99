#include "sumac/solvers/newton.h"

#include "solvers/stencil.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/richardson.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using Function = std::function<double(double)>;

/// -coupling u'' + f(u) = 0 on a line, with zero at both ends.
class Reaction {
 public:
  static constexpr GlobalIndex size = 20;

  Reaction(double coupling, Function f, Function derivative)
      : row_(coupling * Row{{-1, 2, -1}}),
        laplace_(constant_stencil(size, row_)),
        f_(std::move(f)),
        derivative_(std::move(derivative)) {}

  Vector<double> constant(double value) const {
    return tabulate(laplace_.map, [=](GlobalIndex) { return value; });
  }

  void residual(Vector<double>& r, const Vector<double>& u) const {
    std::vector<double> values = u.copy_to_host();
    for (double& value : values) value = f_(value);
    r.copy_from_host(values);
    r.add(1, laplace_ * u);
  }

  void linearize(const Vector<double>& u) {
    const GlobalIndex first = u.index_map()->first_owned();
    jacobian_ =
        std::make_unique<Stencil<>>(size, [this, first, values = u.copy_to_host()](GlobalIndex i) {
          return row_ + Row{{0, derivative_(values[i - first]), 0}};
        });
  }

  const Stencil<>& jacobian() const { return *jacobian_; }
  Jacobi<double> preconditioner() const { return Jacobi(jacobian_->diagonal()); }

 private:
  Row row_;
  Stencil<> laplace_;
  Function f_;
  Function derivative_;
  std::unique_ptr<Stencil<>> jacobian_;
};

Reaction cubic(double scale = 1) {
  return {10 * scale, [=](double u) { return scale * (u + u * u * u - 3); },
          [=](double u) { return scale * (1 + 3 * u * u); }};
}

double residual_norm(const Reaction& problem, const Vector<double>& u) {
  Vector<double> r(u.index_map());
  problem.residual(r, u);
  return r.l2_norm();
}

TEST(Newton, AcceptsARootThatItsLastAllowedStepReaches) {
  Reaction linear(
      10, [](double u) { return u - 3; }, [](double) { return 1; });
  CG cg({1e-13});
  Newton newton(cg, {1e-10, 0, 1});
  newton.inexact = false;
  auto u = linear.constant(0);
  const NewtonResult result = newton.solve(linear, u);
  EXPECT_TRUE(result.converged()) << result.message();
}

TEST(Newton, ConvergesQuadraticallyWithAnyInnerSolverAtAnyScale) {
  CG cg;
  GMRES gmres;
  Richardson richardson;
  for (auto* inner : std::vector<LinearSolver<double>*>{&cg, &gmres, &richardson})
    for (const double scale : {1e-30, 1.0, 1e30}) {
      Reaction problem = cubic(scale);
      auto u = problem.constant(0);
      Newton newton(*inner, {1e-12});
      std::vector<double> history;
      newton.monitor = [&](int /*iteration*/, double residual) { history.push_back(residual); };
      const NewtonResult result = newton.solve(problem, u);
      EXPECT_TRUE(result.converged()) << result.message();
      EXPECT_LE(residual_norm(problem, u), 1e-12 * history[0]);
      EXPECT_GT(result.linear_iterations, result.iterations);
      for (std::size_t k = 2; k < history.size(); ++k)
        EXPECT_LT(history[k] / history[0], 1e-12 + 50 * std::pow(history[k - 1] / history[0], 2));
    }
}

TEST(Newton, InexactStepsSaveLinearIterations) {
  Richardson richardson;
  Newton newton(richardson);
  const auto linear_iterations = [&](bool inexact) {
    Reaction problem = cubic();
    auto u = problem.constant(0);
    newton.inexact = inexact;
    const NewtonResult result = newton.solve(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    return result.linear_iterations;
  };
  EXPECT_LT(2 * linear_iterations(true), linear_iterations(false));
}

TEST(Newton, BacktracksFromStepsThatOvershootOrGiveNaN) {
  CG cg;
  Reaction arctangent(
      0, [](double u) { return std::atan(u - 1); },
      [](double u) { return 1 / (1 + (u - 1) * (u - 1)); });
  Reaction logarithm(
      0, [](double u) { return std::log(u); }, [](double u) { return 1 / u; });
  for (Reaction* problem : {&arctangent, &logarithm}) {
    auto u = problem->constant(20);
    EXPECT_NO_THROW(Newton(cg).solve(*problem, u).require_success());
    EXPECT_LT(relative_error(u, problem->constant(1)), 1e-9);
  }
}

TEST(Newton, AcceptsAGuessThatIsAlreadyAtRoundingLevel) {
  CG cg;
  Reaction problem = cubic();
  auto u = problem.constant(0);
  EXPECT_EQ(Newton(cg, {0}).solve(problem, u).reason, StopReason::rounding_level);
  const NewtonResult again = Newton(cg).solve(problem, u);
  EXPECT_EQ(again.reason, StopReason::rounding_level);
  EXPECT_LE(again.iterations, 3);
}

TEST(Newton, SaysWhyItFails) {
  CG cg;
  GMRES gmres;
  Reaction rootless(
      0, [](double u) { return u * u + 1; }, [](double u) { return 2 * u; });
  auto u = rootless.constant(0.7);
  EXPECT_EQ(Newton(gmres).solve(rootless, u).reason, StopReason::line_search_failed);

  u.fill(-1);
  const NewtonResult indefinite = Newton(cg).solve(rootless, u);
  EXPECT_EQ(indefinite.reason, StopReason::linear_solve_failed);
  EXPECT_THAT(indefinite.message(), ::testing::HasSubstr("not positive definite"));
  EXPECT_EQ(relative_error(u, rootless.constant(-1)), 0);

  Reaction steep(
      0, [](double u) { return std::sqrt(u) - 1; }, [](double u) { return 0.5 / std::sqrt(u); });
  auto zero = steep.constant(0);
  const NewtonResult infinite = Newton(cg).solve(steep, zero);
  EXPECT_EQ(infinite.reason, StopReason::linear_solve_failed);
  EXPECT_THAT(infinite.message(), ::testing::HasSubstr("NaN or infinite"));

  Reaction problem = cubic();
  EXPECT_EQ(Newton(cg, {1e-10, 0, 1}).solve(problem, u).reason, StopReason::iteration_limit);
  u.fill(1e200);
  EXPECT_EQ(Newton(cg).solve(problem, u).reason, StopReason::not_finite);
}

TEST(Newton, KeepsItsIterationLimitWhenGivenOnlyATolerance) {
  CG cg;
  Reaction overdamped(
      0, [](double u) { return u - 1; }, [](double) { return 10.0; });
  auto u = overdamped.constant(0);
  EXPECT_EQ(Newton(cg, {1e-8}).solve(overdamped, u).iterations, 50);
}

TEST(Newton, ReachesTheRootOfAPowerOrAnExponentialFromAFarGuess) {
  CG cg;
  Reaction power(
      0, [](double u) { return u * u * u * u - 1; }, [](double u) { return 4 * u * u * u; });
  Reaction exponential(
      0, [](double u) { return std::exp(u - 1) - 1; }, [](double u) { return std::exp(u - 1); });
  for (const auto& [problem, guess] : {std::pair{&power, 1e8}, {&exponential, 200.0}}) {
    auto u = problem->constant(guess);
    const NewtonResult result = Newton(cg).solve(*problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LT(relative_error(u, problem->constant(1)), 1e-8);
  }

  auto u = power.constant(1e8);
  StoppingRule by_residual;
  by_residual.check_correction = false;
  EXPECT_TRUE(Newton(cg, by_residual).solve(power, u).converged());
  EXPECT_GT(u.max_norm(), 1e4);
}

TEST(Newton, AcceptsADoubleRootAtZeroButNoRootAtInfinity) {
  CG cg;
  Reaction square(
      0, [](double u) { return u * u; }, [](double u) { return 2 * u; });
  auto u = square.constant(1);
  EXPECT_TRUE(Newton(cg).solve(square, u).converged());
  EXPECT_LT(u.max_norm(), 1e-6);

  Reaction hyperbola(
      0, [](double u) { return -1 / u; }, [](double u) { return 1 / (u * u); });
  u.fill(1);
  EXPECT_FALSE(Newton(cg).solve(hyperbola, u).converged());
}

TEST(Newton, TakesTheSameStepsWithTinyAndHugeResiduals) {
  CG cg;
  Reaction plain = cubic();
  auto expected = plain.constant(0);
  const int iterations = Newton(cg).solve(plain, expected).iterations;
  for (const double scale : {1e-200, 1e200}) {
    Reaction problem = cubic(scale);
    auto u = problem.constant(0);
    const NewtonResult result = Newton(cg).solve(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_EQ(result.iterations, iterations);
    EXPECT_LT(relative_error(u, expected), 1e-9);
  }
}

/// -u'' + u^3 = 1 / 27 on a line, whose left end a stiff spring holds at its solution, 1 / 3.
template <class Preconditioner>
struct StiffEnd {
  Row row(GlobalIndex i) const {
    return {{-1, (i == 0 ? stiffness + 1 : i == Reaction::size - 1 ? 1 : 2), -1}};
  }

  void residual(Vector<double>& r, const Vector<double>& u) const {
    const std::vector<double> values = u.copy_to_host();
    const GlobalIndex first = u.index_map()->first_owned();
    r = Stencil<>(Reaction::size, [&](GlobalIndex i) { return row(i); }) * u;
    r.add(1, tabulate(u.index_map(), [&](GlobalIndex i) {
            return std::pow(values[i - first], 3) - 1. / 27 - (i == 0 ? stiffness / 3 : 0);
          }));
  }

  void linearize(const Vector<double>& u) {
    const GlobalIndex first = u.index_map()->first_owned();
    matrix.emplace(Reaction::size, [this, first, values = u.copy_to_host()](GlobalIndex i) {
      return row(i) + Row{{0, 3 * std::pow(values[i - first], 2), 0}};
    });
  }

  const Stencil<>& jacobian() const { return *matrix; }
  Preconditioner preconditioner() const {
    if constexpr (std::is_same_v<Preconditioner, Jacobi<double>>)
      return Jacobi(matrix->diagonal());
    else
      return {};
  }

  double stiffness;
  std::optional<Stencil<>> matrix = std::nullopt;
};

TEST(Newton, SolvesTheRowsThatAStiffOneHides) {
  CG cg;
  const auto check = [&](auto problem) {
    auto u = cubic().constant(1);
    const NewtonResult result = Newton(cg).solve(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    EXPECT_LT(relative_error(u, cubic().constant(1. / 3)), 1e-7) << problem.stiffness;
  };
  for (const double stiffness : {1e8, 1e14, 1e20}) check(StiffEnd<Jacobi<double>>{stiffness});
  check(StiffEnd<PreconditionerRef<double>>{1e12});
}

}  // namespace
}  // namespace sumac::testing
