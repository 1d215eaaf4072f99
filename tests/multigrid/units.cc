// Each problem is solved in its natural units, and then with its length, its coefficient and its
// solution multiplied by random factors from 1e-20 to 1e20. The flag --gtest_random_seed draws
// others.

#include <fmt/format.h>

#include <random>

#include "multigrid/solve.h"
#include "sumac/fields/norms.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/physics/elasticity.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/lobpcg.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"
#include "support/kernels.h"

namespace sumac::testing {
namespace {

using Solid = MatrixFree<Element<3, 2>>;
using Plane = MatrixFree<Element<2, 2>>;
using Displacement = MatrixFree<Element<2, 2, 2>>;

struct Units {
  double length = 1;
  double coefficient = 1;
  double solution = 1;

  /// The unit of m in -div(k grad u) + m u, where k has the unit `coefficient`.
  double reaction() const { return coefficient / (length * length); }
  double load(int dim) const { return solution * reaction() * std::pow(length, dim); }
};

/// What must not depend on the units.
struct Outcome {
  std::vector<double> answer;
  std::int64_t iterations;
};

/// `solve(units)` returns an `Outcome`.
template <class Solve>
void expect_indifference(int n_draws, const Solve& solve) {
  std::vector<Units> draws{{1e-9, 1e-20, 1e-9}, {1e-20, 1e20, 1e-20}, {1e20, 1e20, 1e20}};
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto factor = [&] { return std::pow(10, 40 * 0x1p-32 * random() - 20); };
  for (int draw = 0; draw < n_draws; ++draw) draws.push_back({factor(), factor(), factor()});

  const Outcome expected = solve(Units());
  for (const Units& units : draws) {
    SCOPED_TRACE(fmt::format("length {:.1e}, coefficient {:.1e}, solution {:.1e}", units.length,
                             units.coefficient, units.solution));
    const Outcome outcome = solve(units);
    EXPECT_NEAR(outcome.iterations, expected.iterations, 2);
    for (std::size_t i = 0; i < expected.answer.size(); ++i)
      EXPECT_NEAR(outcome.answer[i] / expected.answer[i], 1, 1e-7);
  }
}

template <int dim>
Mesh<dim> in_units(Mesh<dim> mesh, const Units& units) {
  mesh.transform([length = units.length](const Point<dim>& x) { return length * x; });
  return mesh;
}

template <int dim>
std::vector<double> norms_in_units(const FunctionSpace<dim>& space, const Vector<double>& u,
                                   const Units& units) {
  const double unit = units.solution * std::pow(units.length, 0.5 * dim);
  return {l2_norm(space, u) / unit, h1_seminorm(space, u) * units.length / unit};
}

template <int dim, class Preconditioner>
Outcome solve_linear(const FunctionSpace<dim>& space, const Units& units, const Operator<double>& A,
                     const Preconditioner& preconditioner, const NullSpace<double>& null = {}) {
  auto b = zero_where_constrained(space, noise<double>(space));
  null.project_out(b);
  b.scale(units.load(dim));
  Vector<double> u(space.index_map());
  CG<double> cg;
  cg.null_space = null;
  cg.rule.max_iterations = 100;
  const auto result = cg.solve(A, u, b, preconditioner);
  EXPECT_TRUE(result.converged()) << result.message();
  return {norms_in_units(space, u, units), result.iterations};
}

template <class Element, class... Forms>
Outcome solve_forms(const MultigridOptions& options, const MatrixFree<Element>& matrix_free,
                    const Units& units, const Forms&... forms) {
  return solve_linear(matrix_free.space(), units, Operator(matrix_free, forms...),
                      Multigrid(options, matrix_free, forms...), options.null_space);
}

auto stock_form(const Units& units) { return helmholtz(units.coefficient, 30 * units.reaction()); }

TEST(Units, DoNotMatterToAStockFormOnAnyKindOfCell) {
  for (const char* name : {"mixed", "hanging_periodic", "ball"})
    expect_indifference(6, [&](const Units& units) {
      const Solid matrix_free({in_units(ladder_mesh<3>(name), units), 2, dirichlet_everywhere()});
      return solve_forms(deep(), matrix_free, units, stock_form(units));
    });
}

/// Notes whether a level binds `form` in double.
template <class Inner>
struct PrecisionProbe : detail::Form {
  Inner form;
  bool* uses_double;

  template <class Element, class Inputs>
  auto bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    *uses_double = *uses_double || std::is_same_v<typename Element::Number, double>;
    return form.bind(matrix_free, inputs);
  }
};

bool levels_use_double(const Units& units) {
  const auto mesh = in_units(refined(Mesh<3>::cube(), 2), units);
  const auto form = helmholtz(units.coefficient, 0.0);
  bool uses_double = false;
  const Multigrid multigrid(deep(), Solid({mesh, 2, dirichlet_everywhere()}),
                            PrecisionProbe<std::decay_t<decltype(form)>>{{}, form, &uses_double});
  return uses_double;
}

TEST(Units, OfDailyUseKeepTheLevelsInFloat) {
  EXPECT_FALSE(levels_use_double({1, 1}));
  EXPECT_FALSE(levels_use_double({1e-6, 2e11}));   // A steel part of a micrometre.
  EXPECT_FALSE(levels_use_double({1e-3, 9e-12}));  // A small capacitor.
  EXPECT_FALSE(levels_use_double({1e5, 1e-18}));   // Water in a basin of shale.
  EXPECT_FALSE(levels_use_double({1e6, 1e11}));    // The crust of the earth.
  EXPECT_TRUE(levels_use_double({1e-8, 4e-20}));   // An electron in a box.
}

TEST(Units, DoNotMatterToAlgebraicLevels) {
  expect_indifference(8, [](const Units& units) {
    const auto mesh = Mesh<2>::box({0, 0}, {4 * units.length, units.length}, {45, 11});
    const Displacement matrix_free({mesh, 2, 2, dirichlet({"xmin"})});
    return solve_forms(algebraic(), matrix_free, units, elasticity(lame(units.coefficient, 0.3)));
  });
}

TEST(Units, DoNotMatterToStretchedCells) {
  expect_indifference(6, [](const Units& units) {
    const auto mesh = refined(Mesh<3>::box({}, {1, 1, 0.02}, {1, 1, 1}), 2);
    const Solid matrix_free({in_units(mesh, units), 2, dirichlet({"xmin"})});
    return solve_forms(deep(), matrix_free, units, stock_form(units));
  });
  expect_indifference(6, [](const Units& units) {
    const auto mesh = refined(Mesh<2>::box({}, {10, 1}, {1, 1}), 3);
    const Displacement matrix_free({in_units(mesh, units), 2, 2, dirichlet({"xmin"})});
    return solve_forms(deep(), matrix_free, units, elasticity(lame(units.coefficient, 0.3)));
  });
}

TEST(Units, DoNotMatterToASingularOperator) {
  expect_indifference(6, [](const Units& units) {
    const Solid matrix_free({in_units(ladder_mesh<3>("trilinear"), units), 2});
    auto constant = matrix_free.create_vector();
    constant.fill(units.solution);
    MultigridOptions options;
    options.null_space = NullSpace(constant);
    return solve_forms(options, matrix_free, units, helmholtz(units.coefficient, 0.0));
  });
}

TEST(Units, DoNotMatterToTheDirectSolver) {
  expect_indifference(8, [](const Units& units) {
    const Solid matrix_free({in_units(ladder_mesh<3>("hanging"), units), 2, dirichlet({"xmin"})});
    const Operator A(matrix_free, stock_form(units));
    return solve_linear(matrix_free.space(), units, A, DirectSolver(A));
  });
}

struct Conduction {
  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data k) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point([&](auto q) { phi.submit_gradient(k(q) * phi.get_gradient(q), q); });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

PointData<double> graded(const Plane& matrix_free, const Units& units) {
  return matrix_free.tabulate(
      [&](const Point<2>& x) { return units.coefficient * std::exp(4 * x[0] / units.length); });
}

Plane plate(const Units& units) {
  const auto mesh = in_units(refined(ladder_mesh<2>("hanging_curved"), 2), units);
  return Plane({mesh, 2, dirichlet({"xmin"})});
}

TEST(Units, DoNotMatterToKernelsOnCellsAndFaces) {
  expect_indifference(12, [](const Units& units) {
    const Plane matrix_free = plate(units);
    const auto transfer = coefficient(
        [units](const Point<2>& /*x*/) { return 1e4 * units.coefficient / units.length; });
    return solve_forms(deep(), matrix_free, units,
                       cell_term(Conduction{}, graded(matrix_free, units)),
                       boundary_term({"xmax"}, RobinKernel{}, transfer));
  });
}

TEST(Units, MayChangeInAnUpdate) {
  const Plane matrix_free = plate({});
  const auto k = graded(matrix_free, {});
  const Operator A(matrix_free, cell_term(Conduction{}, k));
  Multigrid multigrid(deep(), matrix_free, cell_term(Conduction{}, k));
  expect_indifference(4, [&](const Units& drawn) {
    const Units units{1, std::pow(drawn.coefficient, 3), drawn.solution};
    const auto changed = graded(matrix_free, units);
    Kokkos::deep_copy(detail::flatten(k.values()), detail::flatten(changed.values()));
    multigrid.update();
    return solve_linear(matrix_free.space(), units, A, multigrid);
  });
}

TEST(Units, CannotHideAContrastBeyondTheRangeOfFloat) {
  const Plane matrix_free = plate({});
  const auto k = matrix_free.tabulate([](const Point<2>& x) { return x[0] < 0.5 ? 1e-50 : 1e50; });
  EXPECT_THAT(
      message_of<SolverError>([&] { const Multigrid mg(matrix_free, cell_term(Conduction{}, k)); }),
      ::testing::HasSubstr("Lessen the contrast"));
}

/// A law whose constants leave the range of float long before their products with u do.
struct WarmConductor {
  double conductivity;
  double growth;
  double absorption;
  double heating;

  explicit WarmConductor(const Units& units)
      : conductivity(units.coefficient),
        growth(units.coefficient / std::pow(units.solution, 2)),
        absorption(300 * units.reaction() / std::pow(units.solution, 2)),
        heating(50 * units.reaction() * units.solution) {}

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    return (conductivity + growth * u * u) * grad_u;
  }
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return heating - absorption * u * u * u;
  }
};

Vector<double> warm_guess(const Plane& matrix_free, const Units& units) {
  auto u = matrix_free.create_vector();
  u.fill(units.solution);
  return u;
}

TEST(Units, DoNotMatterToNewton) {
  expect_indifference(20, [](const Units& units) {
    const Plane matrix_free = plate(units);
    NonlinearProblem problem(deep(), matrix_free, physics(WarmConductor(units)));
    auto u = warm_guess(matrix_free, units);
    GMRES<double> gmres;
    gmres.flexible = true;
    const auto result = Newton(gmres).solve(problem, u);
    EXPECT_TRUE(result.converged()) << result.message();
    return Outcome{norms_in_units(matrix_free.space(), u, units), result.linear_iterations};
  });
}

TEST(Units, DoNotMatterInTime) {
  expect_indifference(8, [](const Units& units) {
    const Plane matrix_free = plate(units);
    TransientProblem problem(deep(), matrix_free, physics(WarmConductor(units)));
    auto u = warm_guess(matrix_free, units);
    GMRES<double> gmres;
    gmres.flexible = true;
    const double step = 1e-3 / units.reaction();
    const auto result =
        TimeStepper(problem, {TimeScheme::backward_euler, step}, gmres).advance(u, 2 * step);
    EXPECT_EQ(result.failure, "");
    return Outcome{norms_in_units(matrix_free.space(), u, units), result.linear_iterations};
  });
}

TEST(Units, DoNotMatterToEigenvalues) {
  expect_indifference(8, [](const Units& units) {
    const Solid matrix_free({in_units(ladder_mesh<3>("sheared"), units), 2, dirichlet({"xmin"})});
    const Operator K(matrix_free, stock_form(units));
    const Operator M(matrix_free, helmholtz(0.0, units.solution));
    const Multigrid multigrid(matrix_free, stock_form(units));
    const auto result = LOBPCG().solve(K, M, K.index_map(), 2, multigrid);
    result.require_success();
    const double unit = units.reaction() / units.solution;
    return Outcome{{result.eigenvalues[0] / unit, result.eigenvalues[1] / unit}, result.iterations};
  });
}

TEST(Units, NormsHoldWhereSquaresLeaveTheRangeOfDouble) {
  const FunctionSpace<2> space(ladder_mesh<2>("curved"), 2);
  const auto expected = norms_in_units(space, noise<double>(space), {});
  for (const double size : {1e-200, 1e200}) {
    auto u = noise<double>(space);
    u.scale(size);
    const auto found = norms_in_units(space, u, {1, 1, size});
    for (const int i : {0, 1}) EXPECT_NEAR(found[i] / expected[i], 1, 1e-13) << size;
  }
}

}  // namespace
}  // namespace sumac::testing
