#include <algorithm>
#include <limits>

#include "solvers/stencil.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/chebyshev.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/richardson.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
const double pi = std::acos(-1.0);

template <class Number>
Vector<Number> wave(const Stencil<Number>& A, double amplitude = 1) {
  return tabulate<Number>(A.map, [=](GlobalIndex i) { return amplitude * std::cos(0.01 * i * i); });
}

/// Solves for `exact` from zero, and expects to find it.
template <class Number>
SolverResult expect_solves(LinearSolver<Number>& solver, const Stencil<Number>& A,
                           const Vector<Number>& exact, double tolerance,
                           PreconditionerRef<Number> preconditioner = {}) {
  Vector<Number> x(A.map);
  const Vector<Number> b = A * exact;
  A.n_applies = 0;
  SolverResult result = solver.solve(A, x, b, preconditioner);
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_LT(relative_error(x, exact), tolerance) << result.message();
  return result;
}

StopReason reason_for(LinearSolver<double>& solver, const Stencil<>& A,
                      PreconditionerRef<double> preconditioner = {}) {
  Vector<double> x(A.map);
  return solver.solve(A, x, wave(A), preconditioner).reason;
}

/// Chebyshev in single precision, for a solver in double.
struct SinglePrecision {
  const Chebyshev<float>& inner;

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    Vector<float> input(src.index_map());
    Vector<float> output(src.index_map());
    input.copy_from(src);
    inner.vmult(output, input);
    dst.copy_from(output);
  }
};

class EverySolver : public ::testing::TestWithParam<std::string> {
 protected:
  template <class Number>
  std::unique_ptr<LinearSolver<Number>> make(const StoppingRule& rule) const {
    if (GetParam() == "CG") return std::make_unique<CG<Number>>(rule);
    if (GetParam() == "Richardson") return std::make_unique<Richardson<Number>>(rule);
    auto gmres = std::make_unique<GMRES<Number>>(rule);
    gmres->flexible = GetParam() == "FlexibleGMRES";
    return gmres;
  }

  std::unique_ptr<LinearSolver<double>> solver = make<double>({1e-12});
  Stencil<> A = diffusion(200, 0.3);
};

INSTANTIATE_TEST_SUITE_P(Linear, EverySolver,
                         ::testing::Values("CG", "Richardson", "GMRES", "FlexibleGMRES"),
                         [](const auto& test) { return test.param; });

TEST_P(EverySolver, SolvesWithAnyPreconditioner) {
  const auto plain = expect_solves(*solver, A, wave(A), 1e-10);
  (void)expect_solves<double>(*solver, A, wave(A), 1e-10, Jacobi(A.diagonal()));
  const auto single = diffusion<float>(200, 0.3);
  const Chebyshev chebyshev(single, single.diagonal());
  const auto fast = expect_solves<double>(*solver, A, wave(A), 1e-10, SinglePrecision{chebyshev});
  EXPECT_LT(2 * fast.iterations, plain.iterations);
}

TEST_P(EverySolver, IsIndifferentToScale) {
  const int iterations = expect_solves(*solver, A, wave(A), 1e-10).iterations;
  for (const double of_operator : {1e-30, 1e30})
    for (const double of_solution : {1e-30, 1e30}) {
      const auto scaled = diffusion(200, 0.3, of_operator);
      EXPECT_NEAR(expect_solves(*solver, scaled, wave(A, of_solution), 1e-10).iterations,
                  iterations, 0.1 * iterations);
    }
}

TEST_P(EverySolver, TakesRightHandSidesWhoseSquaresAreOutOfRange) {
  const int iterations = expect_solves(*solver, A, wave(A), 1e-10).iterations;
  for (const double size : {1e-200, 1e-300, 1e200}) {
    const auto result = expect_solves(*solver, A, wave(A, size), 1e-10);
    EXPECT_NEAR(result.iterations, iterations, 2) << size;
    EXPECT_NEAR(result.initial_residual / size, (A * wave(A)).l2_norm(), 1e-9);
  }
}

/// A matrix whose first row is tied to a value by a penalty, as on a stiff Robin wall.
Stencil<> penalized(GlobalIndex size, double penalty) {
  return {size, [=](GlobalIndex i) { return Row{{-1, 2.3 + (i == 0 ? penalty : 0), -1}}; }};
}

TEST_P(EverySolver, IsNotFooledByOneLargeRow) {
  solver->rule = {1e-8};
  for (const double penalty : {1e6, 1e12, 1e20, 1e30}) {
    SCOPED_TRACE(penalty);
    const auto stiff = penalized(200, penalty);
    (void)expect_solves<double>(*solver, stiff, wave(stiff), 1e-6, Jacobi(stiff.diagonal()));
    const Chebyshev chebyshev(stiff, stiff.diagonal());
    (void)expect_solves<double>(*solver, stiff, wave(stiff), 1e-6, chebyshev);

    // Without a preconditioner a method may fail, but it must say so.
    Vector<double> x(stiff.map);
    const auto result = solver->solve(stiff, x, stiff * wave(stiff));
    EXPECT_TRUE(!result.converged() || relative_error(x, wave(stiff)) < 1e-6) << result.message();
  }
}

TEST_P(EverySolver, GoesByTheResidualAloneIfAskedTo) {
  const auto stiff = penalized(200, 1e20);
  solver->rule = {1e-3};
  solver->rule.check_correction = false;
  Vector<double> x(stiff.map);
  const auto result = solver->solve(stiff, x, stiff * wave(stiff), Jacobi(stiff.diagonal()));
  EXPECT_TRUE(result.converged());
  solver->rule.check_correction = true;
  x.fill(0);
  const auto checked = solver->solve(stiff, x, stiff * wave(stiff), Jacobi(stiff.diagonal()));
  EXPECT_GE(checked.iterations, result.iterations);
  if (GetParam() != "Richardson") {
    EXPECT_GT(checked.iterations, result.iterations);
  }
}

TEST_P(EverySolver, StopsAtRoundingLevelInSinglePrecision) {
  const auto single = diffusion<float>(200, 0.3);
  const auto result = expect_solves<float>(*make<float>({1e-12}), single, wave(single), 1e-4,
                                           Jacobi(single.diagonal()));
  EXPECT_EQ(result.reason, StopReason::rounding_level);
}

TEST_P(EverySolver, StopsAtRoundingLevelWhenTheRightHandSideIsMostlyCancellation) {
  const auto laplace = constant_stencil(30, {{-1, 2, -1}});
  const auto smooth = tabulate(laplace.map, [](GlobalIndex i) { return (i + 1) * (30 - i) / 7.0; });
  solver->rule = {0, 0, 20000};
  EXPECT_TRUE(expect_solves(*solver, laplace, smooth, 1e-11).converged());
}

TEST_P(EverySolver, NeedsNoIterationForAZeroRightHandSideOrAnExactGuess) {
  auto x = wave(A);
  const auto exact = solver->solve(A, x, A * x);
  EXPECT_TRUE(exact.converged());
  EXPECT_EQ(exact.iterations, 0);
  const auto zero = solver->solve(A, x, Vector<double>(A.map));
  EXPECT_TRUE(zero.converged());
  EXPECT_EQ(zero.iterations, 0);
  EXPECT_EQ(x.max_norm(), 0);
}

TEST_P(EverySolver, RecoversFromAHugeGuess) {
  auto x = tabulate(A.map, [](GlobalIndex i) { return 1e15 * std::sin(i); });
  EXPECT_NO_THROW(solver->solve(A, x, A * wave(A)).require_success());
  EXPECT_LT(relative_error(x, wave(A)), 1e-10);
}

TEST_P(EverySolver, SolvesSystemsSmallerThanTheNumberOfRanks) {
  for (const int size : {1, 2}) {
    const auto tiny = diffusion(size, 1);
    const auto result = expect_solves(*solver, tiny, wave(tiny), 1e-11);
    EXPECT_TRUE(GetParam() == "Richardson" || result.iterations == size) << result.message();
  }
}

TEST_P(EverySolver, ReportsTheIterationLimitAndShowsEachIteration) {
  std::vector<int> seen;
  solver->monitor = [&](int iteration, double /*residual*/) { seen.push_back(iteration); };
  for (const int limit : {0, 3, 4}) {
    seen.clear();
    solver->rule.max_iterations = limit;
    Vector<double> x(A.map);
    const auto b = wave(A);
    const auto result = solver->solve(A, x, b, Jacobi(A.diagonal()));
    EXPECT_THAT(message_of<SolverError>([&] { result.require_success(); }),
                HasSubstr("iteration limit"));
    EXPECT_EQ(seen.size(), limit + 1U);
    EXPECT_EQ(seen.back(), limit);
    EXPECT_NEAR(result.residual / result.initial_residual, relative_error(A * x, b), 1e-12);
  }
}

TEST_P(EverySolver, ReportsNaN) {
  const Stencil<> broken(20, [](GlobalIndex i) {
    return Row{{-1, i == 7 ? not_a_number : 3, -1}};
  });
  EXPECT_EQ(reason_for(*solver, broken), StopReason::not_finite);
  Vector<double> x(A.map);
  EXPECT_EQ(solver->solve(A, x, wave(A, not_a_number)).reason, StopReason::not_finite);
}

TEST_P(EverySolver, NeverClaimsToSolveAnInconsistentSystem) {
  for (const int size : {2, 5, 20, 50}) {
    const auto neumann = diffusion(size, 0, 1, true);
    Vector<double> x(neumann.map);
    const auto result = solver->solve(neumann, x, wave(neumann));
    EXPECT_FALSE(result.converged()) << result.message();
  }
}

TEST_P(EverySolver, SolvesASingularSystemWithItsNullSpaceDeclared) {
  const auto neumann = diffusion(12, 0, 1, true);
  const auto ones = tabulate(neumann.map, [](GlobalIndex) { return 1; });
  solver->null_space = NullSpace(ones);
  auto exact = wave(neumann);
  solver->null_space.project_out(exact);
  const Jacobi jacobi(neumann.diagonal());
  EXPECT_EQ(expect_solves<double>(*solver, neumann, exact, 1e-9, jacobi).note, "");

  auto b = neumann * exact;
  b.add(0.1, ones);
  auto x = ones.clone();
  EXPECT_THAT(solver->solve(neumann, x, b, jacobi).message(), HasSubstr("was ignored"));
  EXPECT_LT(relative_error(x, exact), 1e-9);
  EXPECT_TRUE(solver->solve(neumann, x, ones).converged());
}

TEST_P(EverySolver, RepeatsBitForBitWithoutAllocating) {
  const auto b = wave(A);
  Vector<double> x(A.map);
  solver->solve(A, x, b).require_success();
  const auto first = x.copy_to_host();
  x.fill(0);
  static int n_allocations;
  n_allocations = 0;
  const auto callbacks = Kokkos::Tools::Experimental::get_callbacks();
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++n_allocations; });
  const auto result = solver->solve(A, x, b);
  Kokkos::Tools::Experimental::set_callbacks(callbacks);
  EXPECT_TRUE(result.converged());
  EXPECT_EQ(n_allocations, 0);
  EXPECT_EQ(x.copy_to_host(), first);
}

TEST_P(EverySolver, RefusesBadArguments) {
  auto x = wave(A);
  const auto other = diffusion(10, 1);
  EXPECT_THAT(message_of<UsageError>([&] { (void)solver->solve(A, x, x); }), HasSubstr("its own"));
  EXPECT_THAT(message_of<UsageError>([&] { (void)solver->solve(A, x, wave(other)); }),
              HasSubstr("right-hand side has another layout"));
  EXPECT_THAT(
      message_of<UsageError>([&] { (void)solver->solve(A, x, wave(A), Jacobi(wave(other))); }),
      HasSubstr("diagonal has another layout"));
  solver->rule.relative_tolerance = -1;
  EXPECT_THAT(message_of<InputError>([&] { (void)solver->solve(A, x, wave(A)); }),
              HasSubstr("relative_tolerance"));
}

TEST(CG, FusedIterationsMatchTheGeneralOnes) {
  const auto A = diffusion(10000, 1e-3);
  const Jacobi jacobi(A.diagonal());
  CG cg({1e-12});
  const int fused = expect_solves<double>(cg, A, wave(A), 1e-8, jacobi).iterations;
  EXPECT_EQ(A.n_applies, fused + 1);
  const OperatorRef<double> disguised(jacobi);
  EXPECT_NEAR(expect_solves<double>(cg, A, wave(A), 1e-8, disguised).iterations, fused, 2);
}

TEST(CG, SpendsOneApplyAndOnePreconditioningPerIteration) {
  const auto A = diffusion(100, 1);
  const auto smoother = constant_stencil(100, {{1, 4, 1}});
  CG cg;
  cg.rule.confirm_residual = false;
  const int iterations = expect_solves<double>(cg, A, wave(A), 1e-8, smoother).iterations;
  EXPECT_EQ(A.n_applies, iterations);
  EXPECT_EQ(smoother.n_applies, iterations);
}

TEST(CG, TakesOneIterationWithAnExactPreconditioner) {
  const Stencil<> A(50, [](GlobalIndex i) { return Row{{0, i + 0.3, 0}}; });
  CG cg({1e-14});
  EXPECT_EQ(expect_solves<double>(cg, A, wave(A), 1e-14, Jacobi(A.diagonal())).iterations, 1);
}

TEST(CG, WaitsForOneReductionAnIterationWithJacobi) {
  const auto A = diffusion(200, 0.01);
  const Jacobi jacobi(A.diagonal());
  const auto b = wave(A);
  const auto reductions_in = [&](int n_iterations) {
    Vector<double> x(b.index_map());
    const Log log;
    EXPECT_EQ(CG<double>({0, 0, n_iterations}).solve(A, x, b, jacobi).iterations, n_iterations);
    return log.total().reductions;
  };
  EXPECT_EQ(reductions_in(15) - reductions_in(5), 10);
}

TEST(CG, SaysWhichPartIsIndefinite) {
  CG cg;
  const auto negative = constant_stencil(50, {{0, -1, 0}});
  EXPECT_EQ(reason_for(cg, diffusion(50, -1)), StopReason::indefinite_operator);
  EXPECT_EQ(reason_for(cg, diffusion(50, 1), negative), StopReason::indefinite_preconditioner);
  EXPECT_EQ(reason_for(cg, diffusion(50, 1), Jacobi(negative.diagonal())),
            StopReason::indefinite_preconditioner);
}

TEST(GMRES, SolvesNonsymmetricAndIndefiniteSystems) {
  GMRES gmres({1e-12});
  const auto convection = constant_stencil(100, {{-1.8, 2.1, -0.2}});
  EXPECT_GT(expect_solves(gmres, convection, wave(convection), 1e-9).iterations, gmres.restart);
  const auto helmholtz = diffusion(25, -1);
  EXPECT_LE(expect_solves(gmres, helmholtz, wave(helmholtz), 1e-9).iterations, 25);
}

TEST(GMRES, WhenFlexibleTakesAnInnerSolveAsPreconditioner) {
  struct InnerSolve {
    const Stencil<>& A;
    void vmult(Vector<double>& dst, const Vector<double>& src) const {
      dst.fill(0);
      CG<double>({0.05}).solve(A, dst, src).require_success();
    }
  };
  const auto A = diffusion(100, 0.1);
  GMRES gmres;
  gmres.flexible = true;
  EXPECT_LE(expect_solves<double>(gmres, A, wave(A), 1e-8, InnerSolve{A}).iterations, 8);
}

TEST(GMRES, ReportsStagnation) {
  // For a skew matrix A r is orthogonal to r, so one step gains nothing.
  GMRES gmres;
  gmres.restart = 1;
  EXPECT_EQ(reason_for(gmres, constant_stencil(20, {{-1, 0, 1}})), StopReason::stagnation);
}

TEST(Richardson, FindsASafeDampingAndReportsAnUnsafeOne) {
  const auto A = constant_stencil(100, {{-1, 3, -1}});
  const double limit = 2 / (3 + 2 * std::cos(pi / 101));
  Richardson richardson;
  EXPECT_EQ(reason_for(richardson, A), StopReason::tolerance_met);
  EXPECT_LT(richardson.damping_used(), limit);
  EXPECT_GT(richardson.damping_used(), limit / 2);
  richardson.damping = 1.2 * limit;
  EXPECT_EQ(reason_for(richardson, A), StopReason::divergence);
}

TEST(Richardson, ReportsStagnation) {
  Richardson richardson;
  EXPECT_EQ(reason_for(richardson, diffusion(10, 0, 1, true)), StopReason::stagnation);
}

TEST(Jacobi, RefusesZeroAndNonFiniteEntries) {
  const auto diagonal = tabulate(line(9), [](GlobalIndex i) {
    return i < 2 ? 0 : i == 8 ? not_a_number : 1;
  });
  EXPECT_THAT(message_of<SolverError>([&] { return Jacobi(diagonal); }),
              HasSubstr("2 are zero and 1 are NaN"));
}

TEST(Chebyshev, DampsEachModeByTheChebyshevPolynomial) {
  const auto A = constant_stencil(40, {{-1, 2, -1}});
  const double center = (2 + 2.0 / 10) / 2;
  const double radius = 2 - center;
  for (int degree = 1; degree <= 6; ++degree) {
    const Chebyshev chebyshev(A, A.diagonal(), {degree, 10, 1, 2.0});
    const double angle = 29 * pi / 41;
    const double eigenvalue = 1 - std::cos(angle);
    const double damping = std::cos(degree * std::acos((center - eigenvalue) / radius)) /
                           std::cosh(degree * std::acosh(center / radius));
    const auto mode = tabulate(A.map, [&](GlobalIndex i) { return std::sin(angle * (i + 1)); });
    const auto b = A * mode;
    auto expected = mode.clone();

    auto x = wave(A, not_a_number);
    A.n_applies = 0;
    chebyshev.vmult(x, b);
    EXPECT_EQ(A.n_applies, degree - 1);
    expected.scale_and_add(0, 1 - damping, mode);
    EXPECT_LT(relative_error(x, expected), 1e-13) << degree;

    chebyshev.step(x, b);
    expected.scale_and_add(0, 1 - damping * damping, mode);
    EXPECT_LT(relative_error(x, expected), 1e-13) << degree;
  }
}

TEST(Chebyshev, EstimatesTheLargestEigenvalueAtAnyScale) {
  for (const double scale : {1e-30, 1.0, 1e30}) {
    const auto A = constant_stencil<float>(1000, scale * Row{{-1, 2, -1}});
    EXPECT_NEAR(Chebyshev(A, A.diagonal()).largest_eigenvalue(), 1.98, 0.02);
  }
}

TEST(Chebyshev, KeepsConstrainedRowsOutOfItsEstimate) {
  const auto estimate = [](GlobalIndex n_free, GlobalIndex n_constrained) {
    const Stencil<> A(n_free + n_constrained, [=](GlobalIndex i) {
      return i < n_free ? Row{{-1, 2, i + 1 < n_free ? -1.0 : 0.0}} : Row{{0, 1, 0}};
    });
    return Chebyshev(A, A.diagonal()).largest_eigenvalue();
  };
  EXPECT_NEAR(estimate(30, 10000), estimate(30, 0), 1e-12);
  EXPECT_NEAR(estimate(2, 100), 1.5, 1e-12);
  EXPECT_EQ(estimate(0, 8), 1);
}

TEST(Chebyshev, RefusesBadOptionsAndNegativeOperators) {
  const auto A = diffusion(10, 1, -1);
  EXPECT_THAT(message_of<InputError>([&] { return Chebyshev(A, A.diagonal(), {0}); }),
              HasSubstr("degree is 0"));
  EXPECT_THAT(message_of<SolverError>([&] { return Chebyshev(A, A.diagonal()); }),
              HasSubstr("not positive definite"));
}

TEST(NullSpace, OrthonormalizesAndRefusesDependentVectors) {
  const auto map = line(50);
  const auto powers = [&](const std::vector<int>& exponents) {
    std::vector<Vector<double>> vectors;
    vectors.reserve(exponents.size());
    for (const int k : exponents)
      vectors.push_back(tabulate(map, [=](GlobalIndex i) { return std::pow(i, k); }));
    return NullSpace(std::move(vectors));
  };
  const auto space = powers({0, 1, 2, 3, 4, 5});
  for (const auto& a : space.basis())
    for (const auto& b : space.basis()) EXPECT_NEAR(a.dot(b), &a == &b ? 1 : 0, 1e-14);
  EXPECT_THAT(message_of<InputError>([&] { return powers({0, 1, 0}); }), HasSubstr("vector 2"));
}

}  // namespace
}  // namespace sumac::testing
