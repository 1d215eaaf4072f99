#include "sumac/multigrid/direct_solver.h"

#include "multigrid/solve.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/jacobi.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Quadratic = MatrixFree<Element<2, 2>>;

/// -laplace u + 300 du/dx - 200 u, which is neither symmetric nor definite.
struct Indefinite {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      const auto gradient = phi.get_gradient(q);
      phi.submit_value(300 * gradient[0] - 200 * phi.get_value(q), q);
      phi.submit_gradient(gradient, q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

/// Expects one application of the factors to invert `A`.
void expect_inverts(const FunctionSpace<2>& space, const Operator<double>& A) {
  const auto exact = zero_where_constrained(space, noise<double>(space));
  Vector<double> b(space.index_map());
  Vector<double> x(space.index_map());
  A.vmult(b, exact);
  const DirectSolver direct(A);
  direct.vmult(x, b);
  x.add(-1, exact);
  EXPECT_LT(x.max_norm(), 1e-9);

  x.fill(0);
  const SolverResult result = direct.solve(x, b);
  EXPECT_TRUE(result.converged()) << result.message();
  EXPECT_LE(result.iterations, 1);
}

TEST(DirectSolver, InvertsOperatorsOnEveryMeshOfTheLadder) {
  for (const auto& name : ladder_names(2)) {
    SCOPED_TRACE(name);
    const Quadratic matrix_free({refined(ladder_mesh<2>(name), 1), 2, dirichlet_everywhere()});
    expect_inverts(matrix_free.space(), Operator(matrix_free, helmholtz(1.0, 1.0)));
    expect_inverts(matrix_free.space(), Operator(matrix_free, Indefinite{}));
  }
}

TEST(DirectSolver, SharesALargeMatrixAmongTheRanks) {
  const Quadratic matrix_free(
      {refined(Mesh<2>::box({0, 0}, {1, 1}, {3, 3}), 6), 2, dirichlet({"xmin"})});
  expect_inverts(matrix_free.space(), Operator(matrix_free, laplace()));
  expect_inverts(matrix_free.space(), Operator(matrix_free, Indefinite{}));
}

TEST(DirectSolver, RefusesASingularOperatorUnlessItsNullSpaceIsDeclared) {
  const Quadratic matrix_free({refined(Mesh<2>::cube(), 3), 2});
  const Operator A(matrix_free, laplace());
  EXPECT_THAT(message_of<SolverError>([&] { const DirectSolver direct(A); }),
              HasSubstr("declare the null space"));
  for (const char* name : {"stretched", "sheared", "hanging_curved"}) {
    const Quadratic other({refined(ladder_mesh<2>(name), 2), 2});
    const Operator singular(other, laplace());
    EXPECT_THROW(DirectSolver{singular}, SolverError) << name;
  }

  auto constants = matrix_free.create_vector();
  constants.fill(1);
  const NullSpace null_space(constants);
  auto exact = noise<double>(matrix_free.space());
  null_space.project_out(exact);
  auto b = matrix_free.create_vector();
  auto x = matrix_free.create_vector();
  A.vmult(b, exact);
  DirectSolver(A, null_space).solve(x, b).require_success();
  x.add(-1, exact);
  EXPECT_LT(x.max_norm(), 1e-9);
}

/// Solves for the projection of a function that the space holds, from zero and then from there.
template <class Solve>
void expect_values_at_all_nodes(const Solve& solve) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4}, {true, false});
  mesh.refine_where([](const Point<2>& x) { return x[0] < 0.3 && x[1] > 0.5; });
  const Quadratic matrix_free({mesh, 2});
  const auto exact =
      at_nodes<double>(matrix_free.space(), [](const Point<2>& x, int) { return 1 + x[1] * x[1]; });
  const Operator A(matrix_free, helmholtz(0.0, 1.0));
  auto b = matrix_free.create_vector();
  A.vmult(b, exact);
  matrix_free.zero_constrained(b);
  auto x = matrix_free.create_vector();
  for (const bool from_solution : {false, true}) {
    const SolverResult result = solve(A, x, b);
    EXPECT_TRUE(result.converged());
    EXPECT_EQ(result.iterations == 0, from_solution);
    auto error = x.clone();
    error.add(-1, exact);
    EXPECT_LT(error.max_norm(), 1e-8);
  }
}

/// A rough solve, as a preconditioner.
struct InnerSolve {
  const Operator<double>& A;

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    dst.fill(0);
    CG<double>({1e-2}).solve(A, dst, src).require_success();
  }
};

TEST(SolvesWithAnOperator, MayPreconditionEachOther) {
  expect_values_at_all_nodes([](auto& A, auto& x, auto& b) {
    GMRES<double> gmres;
    gmres.flexible = true;
    return gmres.solve(A, x, b, InnerSolve{A});
  });
}

TEST(SolvesWithAnOperator, LeaveValuesAtHangingAndPeriodicNodes) {
  expect_values_at_all_nodes([](auto& A, auto& x, auto& b) { return DirectSolver(A).solve(x, b); });
  expect_values_at_all_nodes(
      [](auto& A, auto& x, auto& b) { return CG<double>().solve(A, x, b, Jacobi(A.diagonal())); });
  expect_values_at_all_nodes([](auto& A, auto& x, auto& b) {
    return GMRES<double>().solve(A, x, b, Jacobi(A.diagonal()));
  });
}

}  // namespace
}  // namespace sumac::testing
