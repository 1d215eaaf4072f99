#include "sumac/solvers/lobpcg.h"

#include "eigen/grids.h"
#include "solvers/stencil.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/operator.h"
#include "sumac/physics/elasticity.h"
#include "sumac/solvers/cg.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

/// Checks residuals and M-orthonormality with plain vector operations.
void expect_eigenpairs(const EigenResult& result, OperatorRef<double> K, OperatorRef<double> M,
                       double tolerance, double least_scale = 0) {
  EXPECT_TRUE(result.converged()) << result.message();
  for (std::size_t j = 0; j < result.modes.size(); ++j) {
    Vector<double> residual(result.modes[j].index_map());
    Vector<double> Mx(result.modes[j].index_map());
    K.vmult(residual, result.modes[j]);
    M.vmult(Mx, result.modes[j]);
    residual.add(-result.eigenvalues[j], Mx);
    const double scale = std::max(std::abs(result.eigenvalues[j]), least_scale);
    EXPECT_LE(residual.l2_norm(), 1.01 * tolerance * scale * Mx.l2_norm()) << "mode " << j;
    for (std::size_t i = 0; i <= j; ++i) EXPECT_NEAR(result.modes[i].dot(Mx), i == j, 1e-12);
  }
}

Stencil<> tridiagonal(GlobalIndex size, double side, double middle) {
  return {size, [=](GlobalIndex) { return Row{side, middle, side}; }};
}

TEST(LOBPCG, FindsTheClustersOfTheUnitCube) {
  const auto grids = all_grids();
  const ProcessGrid& grid = grids[grids.size() / 2];
  auto mesh = Mesh<3>::cube(grid.column_communicator());
  mesh.refine(3);
  const FunctionSpace<3> space(mesh, 4, dirichlet_everywhere());
  const MatrixFree<Element<3, 4>> matrix_free(space);
  const Operator K(matrix_free, laplace());
  const Operator M(matrix_free, mass());
  const auto result =
      LOBPCG().solve(grid, K, M, space.index_map(), 7, Multigrid(matrix_free, laplace()));

  expect_eigenpairs(result, K, M, 1e-10);
  EXPECT_LE(result.iterations, 40);
  const std::vector<double> multiples{3, 6, 6, 6, 9, 9, 9};
  ASSERT_EQ(result.eigenvalues.size(), 7U);
  for (int j = 0; j < 7; ++j)
    EXPECT_NEAR(result.eigenvalues[j] / (M_PI * M_PI * multiples[j]), 1, 1e-6);
}

TEST(LOBPCG, FindsTheSixRigidModesOfAFreeBodyWithHangingNodes) {
  std::vector<double> first_elastic;
  for (const ProcessGrid& grid : all_grids()) {
    auto mesh = Mesh<3>::box({0, 0, 0}, {2, 1, 0.7}, {4, 2, 2}, {}, grid.column_communicator());
    mesh.refine_where([](const Point<3>& x) { return x[0] < 0.5; });
    const FunctionSpace<3> space(mesh, 1, 3);
    const MatrixFree<Element<3, 1, 3>> matrix_free(space);
    const auto stiffness = elasticity(lame(100, 0.3));
    const Operator K(matrix_free, stiffness);
    const Operator M(matrix_free, mass());
    const Multigrid shifted(matrix_free, stiffness, mass(10.0));
    const auto result = LOBPCG().solve(grid, K, M, space.index_map(), 8, shifted);

    ASSERT_EQ(result.eigenvalues.size(), 8U);
    const double elastic = result.eigenvalues[6];
    expect_eigenpairs(result, K, M, 1e-10, elastic);
    EXPECT_LE(result.iterations, 40);
    EXPECT_GT(elastic, 10);  // A constrained row would give 1.
    for (int j = 0; j < 6; ++j) EXPECT_NEAR(result.eigenvalues[j], 0, 1e-11 * elastic);
    first_elastic.push_back(elastic);
    EXPECT_NEAR(elastic, first_elastic[0], 1e-11 * elastic);
  }
}

TEST(LOBPCG, SolvesIndefiniteProblemsOfAnySizeAndScale) {
  for (const auto& [size, count] : {std::pair{1, 1}, {2, 2}, {7, 2}, {12, 5}, {40, 3}})
    for (const double scale : {1e-20, 1e20}) {
      const auto K = tridiagonal(size, -scale, 0.5 * scale);
      const auto M = tridiagonal(size, 1 / scale, 4 / scale);
      const auto result = LOBPCG().solve(K, M, K.map, count);
      expect_eigenpairs(result, K, M, 1e-10);
      ASSERT_EQ(result.eigenvalues.size(), static_cast<std::size_t>(count));
      for (int j = 0; j < count; ++j) {
        const double wave = 2 * std::cos(M_PI * (j + 1) / (size + 1));
        EXPECT_NEAR(result.eigenvalues[j] / (scale * scale), (0.5 - wave) / (4 + wave), 1e-13);
      }
    }
}

TEST(LOBPCG, StopsAtRoundingLevelAndLocksOnTheWay) {
  const auto K = tridiagonal(60, -1, 2);
  const auto M = tridiagonal(60, 0, 1);
  int n_preconditioned = 0;
  struct Counter {
    int* count;
    void vmult(Vector<double>& dst, const Vector<double>& src) const {
      ++*count;
      dst.copy_from(src);
    }
  };
  LOBPCG lobpcg({0, 0, 500});
  std::vector<int> totals;
  lobpcg.monitor = [&](int, double) { totals.push_back(n_preconditioned); };
  const auto result = lobpcg.solve(K, M, K.map, 6, Counter{&n_preconditioned});
  EXPECT_EQ(result.reason, StopReason::rounding_level);
  expect_eigenpairs(result, K, M, 1e-11);
  ASSERT_EQ(totals.size(), result.iterations + 1U);
  EXPECT_LT(totals.back() - totals[totals.size() - 2], totals[1]);
}

TEST(LOBPCG, SolvesTheLightRowsOfAHeavyProblem) {
  // A light string hangs from the end of one that is far heavier and stiffer.
  const auto weight = [](GlobalIndex i) { return i < 30 ? 1e8 : 1.0; };
  const Stencil<> K(40, [&](GlobalIndex i) {
    return Row{-weight(i), weight(i) + weight(i + 1), -weight(i + 1)};
  });
  const Stencil<> M(40, [&](GlobalIndex i) { return Row{0, weight(i), 0}; });
  const Jacobi<double> jacobi(K.diagonal());
  const auto scaled_residual = [&](bool check_correction) {
    LOBPCG lobpcg({1e-6, 0});
    lobpcg.rule.check_correction = check_correction;
    const auto result = lobpcg.solve(K, M, K.map, 1, jacobi);
    EXPECT_TRUE(result.converged()) << result.message();
    Vector<double> residual = K * result.modes.at(0);
    residual.add(-result.eigenvalues[0], M * result.modes[0]);
    Vector<double> correction(K.map);
    jacobi.vmult(correction, residual);
    return correction.l2_norm() / (result.eigenvalues[0] * result.modes[0].l2_norm());
  };
  EXPECT_LT(scaled_residual(true), 2e-5);
  EXPECT_GT(scaled_residual(false), 1e-3);
}

TEST(LOBPCG, TakesAsManyIterationsInAnyUnits) {
  std::vector<int> iterations;
  for (const double stiffness : {1.0, 1e-60, 1e60})
    for (const double density : {1.0, 1e-80, 1e80}) {
      const auto K = diffusion(30, 0, stiffness);
      const auto M = tridiagonal(30, density, 4 * density);
      const auto result = LOBPCG({1e-8, 0}).solve(K, M, K.map, 2, Jacobi<double>(K.diagonal()));
      expect_eigenpairs(result, K, M, 1e-8);
      EXPECT_LT(result.rounding_errors.at(0), 1e-11 * result.eigenvalues[0]);
      iterations.push_back(result.iterations);
      EXPECT_NEAR(result.iterations, iterations[0], 2);
    }
}

TEST(LOBPCG, ShiftsThePreconditionerToTheEigenvalues) {
  // A harmonic oscillator with the eigenvalues 1e4 + 1, 3, 5, ..., on a grid of spacing h.
  const double h = 0.1;
  const auto oscillator = [&](double sigma) {
    return Stencil<>(199, [=](GlobalIndex i) {
      const double potential = 1e4 + std::pow(h * (i - 99), 2);
      return Row{-1 / (h * h), 2 / (h * h) + std::max(potential + sigma, 0.0), -1 / (h * h)};
    });
  };
  struct Inverse {
    Stencil<> A;
    void vmult(Vector<double>& dst, const Vector<double>& src) const {
      dst.fill(0);
      CG<double>({1e-6, 0}).solve(A, dst, src).require_success();
    }
  };
  const auto K = oscillator(0);
  const auto M = tridiagonal(199, 0, 1);
  Inverse inverse{oscillator(0)};
  LOBPCG lobpcg;
  int n_shifts = 0;
  lobpcg.shift_preconditioner = [&](double sigma) {
    inverse.A = oscillator(sigma);
    ++n_shifts;
  };
  const auto result = lobpcg.solve(K, M, K.map, 2, inverse);
  expect_eigenpairs(result, K, M, 1e-10);
  EXPECT_NEAR(result.eigenvalues.at(1), 1e4 + 3, 0.01);
  EXPECT_LE(result.iterations, 20);
  EXPECT_LE(n_shifts, 4);
}

TEST(LOBPCG, SkipsIdentityRowsUnlessToldNotTo) {
  const Stencil<> K(9, [](GlobalIndex i) { return Row{0, 1.0 + i, 0}; });
  const auto M = tridiagonal(9, 0, 1);
  LOBPCG lobpcg;
  EXPECT_NEAR(lobpcg.solve(K, M, K.map, 1).eigenvalues.at(0), 2, 1e-13);
  EXPECT_THAT(message_of<InputError>([&] { (void)lobpcg.solve(K, M, K.map, 9); }),
              HasSubstr("8 free DoFs"));
  lobpcg.skip_identity_rows = false;
  EXPECT_NEAR(lobpcg.solve(K, M, K.map, 1).eigenvalues.at(0), 1, 1e-13);
}

TEST(LOBPCG, SaysWhyItFails) {
  const auto K = tridiagonal(50, -1, 2);
  const auto M = tridiagonal(50, 0, 1);
  const LOBPCG brief({1e-10, 0, 2});
  const auto unfinished = brief.solve(K, M, K.map, 2);
  EXPECT_EQ(unfinished.reason, StopReason::iteration_limit);
  EXPECT_EQ(unfinished.iterations, 2);
  EXPECT_EQ(brief.solve(tridiagonal(50, 0, NAN), M, K.map, 2).reason, StopReason::not_finite);
  EXPECT_EQ(brief.solve(K, M, K.map, 2, tridiagonal(50, 0, 0)).reason, StopReason::stagnation);
  EXPECT_THAT(
      message_of<SolverError>([&] { (void)brief.solve(K, tridiagonal(50, 0, -1), K.map, 2); }),
      HasSubstr("M is not positive definite"));
  EXPECT_THAT(message_of<InputError>([&] { (void)brief.solve(K, M, K.map, 0); }),
              HasSubstr("at least one"));
  if (const ProcessGrid row = all_grids().back(); row.n_columns() > 1) {
    EXPECT_THAT(message_of<UsageError>([&] { (void)brief.solve(row, K, M, K.map, 1); }),
                HasSubstr("column_communicator"));
  }
}

}  // namespace
}  // namespace sumac::testing
