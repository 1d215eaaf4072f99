#include "sumac/solvers/minres.h"

#include "solvers/stencil.h"
#include "sumac/solvers/gmres.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

/// A symmetric matrix whose diagonal changes its sign every few rows, and varies in size.
template <class Number = double>
Stencil<Number> indefinite_stencil(double skew = 0) {
  return {200, [=](GlobalIndex i) {
            return Row{{-1 - skew, (i % 7 < 3 ? -1 : 1) * (3 + 0.1 * i), -1 + skew}};
          }};
}

template <class Number>
Vector<Number> ripples(const Stencil<Number>& A, double size = 1) {
  return tabulate<Number>(A.map, [=](GlobalIndex i) { return size * (1 + std::sin(1.7 * i)); });
}

template <class Number = double>
Jacobi<Number> positive_jacobi(const Stencil<double>& A) {
  return Jacobi<Number>(tabulate<Number>(A.map, [](GlobalIndex i) { return 3 + 0.1 * i; }));
}

/// A Jacobi preconditioner that runs in single precision.
struct RoundedJacobi {
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    Vector<float> input(src.index_map());
    Vector<float> output(src.index_map());
    input.copy_from(src);
    jacobi.vmult(output, input);
    dst.copy_from(output);
  }

  Jacobi<float> jacobi;
};

TEST(MINRES, SolvesAnIndefiniteSystemOfAnySize) {
  const auto A = indefinite_stencil();
  const auto jacobi = positive_jacobi(A);
  MINRES<double> minres;
  for (const double size : {1.0, 1e-200, 1e200}) {
    const auto expected = ripples(A, size);
    for (const auto P : {PreconditionerRef<double>(), PreconditionerRef<double>(jacobi)}) {
      Vector<double> x(A.map);
      const SolverResult result = minres.solve(A, x, A * expected, P);
      EXPECT_EQ(result.reason, StopReason::tolerance_met) << result.message();
      EXPECT_STREQ(result.solver, "MINRES");
      EXPECT_LT(relative_error(x, expected), 1e-8);
    }
  }

  const auto single = indefinite_stencil<float>();
  Vector<float> x(single.map);
  MINRES<float>({1e-6}).solve(single, x, single * ripples(single)).require_success();
  EXPECT_LT(relative_error(x, ripples(single)), 1e-4);
}

TEST(MINRES, TakesTheIterationsOfFullGmresWithoutAPreconditioner) {
  const auto A = indefinite_stencil();
  std::vector<double> residuals[2];
  MINRES<double> minres({1e-10, 0, 20});
  GMRES<double> gmres({1e-10, 0, 20});
  LinearSolver<double>* solvers[] = {&minres, &gmres};
  for (int i = 0; i < 2; ++i) {
    solvers[i]->monitor = [&](int /*iteration*/, double r) { residuals[i].push_back(r); };
    Vector<double> x(A.map);
    EXPECT_EQ(solvers[i]->solve(A, x, ripples(A)).reason, StopReason::iteration_limit);
  }
  EXPECT_THAT(residuals[0], ::testing::Pointwise(::testing::DoubleNear(1e-10), residuals[1]));
}

TEST(MINRES, ReportsTheL2NormOfTheResidual) {
  const auto A = indefinite_stencil();
  const auto b = ripples(A);
  Vector<double> x(A.map);
  const SolverResult result = MINRES<double>({1e-10, 0, 9}).solve(A, x, b, positive_jacobi(A));
  EXPECT_NEAR(result.residual, relative_error(A * x, b) * b.l2_norm(), 1e-12);
  EXPECT_EQ(result.iterations, 9);
}

TEST(MINRES, ToleratesAPreconditionerInSinglePrecision) {
  const auto A = indefinite_stencil();
  MINRES<double> minres({1e-13});
  Vector<double> x(A.map);
  const int exact = minres.solve(A, x, ripples(A), positive_jacobi(A)).iterations;
  x.fill(0);
  const SolverResult result =
      minres.solve(A, x, ripples(A), RoundedJacobi{positive_jacobi<float>(A)});
  EXPECT_EQ(result.reason, StopReason::tolerance_met);
  EXPECT_LE(result.iterations, exact + 4);

  // With only two eigenvalues, the third Lanczos vector is nothing but rounding error.
  const Stencil<double> diagonal(200, [](GlobalIndex i) {
    return Row{{0, (i % 2 == 0 ? -1 : 1) * (3 + 0.1 * i), 0}};
  });
  x.fill(0);
  const SolverResult quick =
      minres.solve(diagonal, x, ripples(A), RoundedJacobi{positive_jacobi<float>(A)});
  EXPECT_TRUE(quick.converged()) << quick.message();
  EXPECT_LE(quick.iterations, 8);
}

TEST(MINRES, KeepsOutOfTheNullSpace) {
  const auto A = diffusion(60, 0, -1, /*insulated=*/true);
  const auto ones = tabulate(A.map, [](GlobalIndex) { return 1.0; });
  MINRES<double> minres;
  minres.null_space = NullSpace(ones);
  auto expected = ripples(A);
  minres.null_space.project_out(expected);
  auto b = A * expected;
  b.add(0.1, ones);
  Vector<double> x(A.map);
  const SolverResult result = minres.solve(A, x, b);
  EXPECT_TRUE(result.converged());
  EXPECT_THAT(result.note, HasSubstr("null space"));
  EXPECT_LT(relative_error(x, expected), 1e-7);

  x.fill(0);
  EXPECT_FALSE(MINRES<double>().solve(A, x, b).converged());
}

TEST(MINRES, SaysWhyItFails) {
  const auto A = indefinite_stencil();
  const auto reason = [&](const Stencil<double>& matrix, PreconditionerRef<double> P) {
    Vector<double> x(A.map);
    return MINRES<double>().solve(matrix, x, ripples(A), P).reason;
  };
  EXPECT_EQ(reason(A, Jacobi(A.diagonal())), StopReason::indefinite_preconditioner);
  EXPECT_EQ(reason(indefinite_stencil(/*skew=*/10), {}), StopReason::nonsymmetric_operator);
  EXPECT_EQ(reason(constant_stencil(200, {{-1.1, 0.3, -0.9}}), {}),
            StopReason::nonsymmetric_operator);
  EXPECT_EQ(reason(constant_stencil(200, {{1, NAN, 1}}), {}), StopReason::not_finite);
}

}  // namespace
}  // namespace sumac::testing
