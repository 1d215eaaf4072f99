#include "discontinuous/law_checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/physics/quantity.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing::laws {

double wave(const Point<2>& x) { return 2 + 0.5 * std::sin(2 * M_PI * (x[0] + x[1])); }

TEST(NumericalFlux, NewtonConvergesToTheSolutionAtTheElementsOrder) {
  const auto f = coefficient([](const Point<2>& x) {
    return wave(x) * (30 + 0.6 * M_PI * std::cos(2 * M_PI * (x[0] + x[1])));
  });
  auto mesh = ladder_mesh<2>("hanging_periodic");
  std::vector<double> errors;
  for (int level = 0; level < 2; ++level) {
    mesh.refine();
    const auto space = discontinuous_space(mesh, 2);
    const MatrixFree<Scalar> matrix_free(space);
    NonlinearProblem problem(WithJacobi(), matrix_free, physics(Burgers{30}, drift), load(f));
    auto u = random_vector(space.index_map(), 2, 0);
    GMRES<double> gmres({1e-11});
    Newton newton(gmres);
    newton.inexact = false;
    const auto result = newton.solve(problem, u);
    ASSERT_TRUE(result.converged());
    EXPECT_LE(result.iterations, 5);
    errors.push_back(l2_error(space, u, wave));
    EXPECT_THAT(message_of<UsageError>([&] { problem.reaction({}, u); }),
                HasSubstr("no Dirichlet DoFs"));
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 3, 0.25);
}

TEST(NumericalFlux, ImplicitStepsConserveAndAgreeWithExplicitOnes) {
  const auto space = discontinuous_space(ladder_mesh<2>("hanging_periodic"), 2);
  const MatrixFree<Scalar> matrix_free(space);
  const auto c = matrix_free.tabulate([](const Point<2>& x) { return 1 + x[0]; });
  TransientProblem problem(WithJacobi(), matrix_free, physics(Burgers(), drift), capacity(c));
  auto start = matrix_free.create_vector();
  interpolate(space, wave, start);
  const double content = integral(matrix_free, quantity(Weighted(), c), start);

  const auto advanced = [&](TimeScheme scheme) {
    auto u = start.clone();
    GMRES<double> gmres({1e-12});
    TimeStepper(problem, {scheme, 0.002}, gmres).advance(u, 0.008).require_success();
    EXPECT_NEAR(integral(matrix_free, quantity(Weighted(), c), u), content, 1e-10);
    u.add(-1, start);
    return u;
  };
  const auto change = advanced(TimeScheme::rk4);
  EXPECT_GT(change.max_norm(), 0.01);
  EXPECT_LE(relative_difference(advanced(TimeScheme::sdirk3), change.copy_to_host()), 0.01);
}

/// Diffusion within each cell. It remembers the sum of the states that were committed.
struct WithMemory {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Gradient flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return grad_u;
  }

  template <class U, class At>
  SUMAC_FUNCTION NoTerm numerical_flux(const U& /*u_inner*/, const U& /*u_outer*/,
                                       const At& /*at*/) const {
    return {};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U next_history(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return at.coefficient() + u;
  }
};

TEST(NumericalFlux, ALawWithHistoryMayLeaveTheFacesToOtherTerms) {
  const auto space = discontinuous_space(ladder_mesh<2>("hanging"), 2);
  const MatrixFree<Scalar> matrix_free(space);
  const auto history = matrix_free.create_point_data();
  NonlinearProblem problem(WithJacobi(), matrix_free, physics(WithMemory(), history));
  const auto u = random_vector(space.index_map(), 2, 1);
  auto r = matrix_free.create_vector();
  problem.residual(r, u);
  EXPECT_NEAR(r.dot(u), std::pow(h1_seminorm(space, u), 2), 1e-10);
  problem.commit(u);
  problem.commit(u);
  EXPECT_NEAR(integral(matrix_free, quantity(Weighted(), history), u),
              2 * std::pow(l2_norm(space, u), 2), 1e-12);
}

}  // namespace sumac::testing::laws
