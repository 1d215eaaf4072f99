#include "coupled/spaces.h"
#include "physics/checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/operators/hooke.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// A solid or a fluid with a pressure. The coefficients are the shear modulus or the viscosity, the
/// density, the compressibility, the permeability, and the sign of the pressure's equation.
struct PorousLaw {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad, const At& at) const {
    const auto& [v, p] = u;
    const auto& [grad_v, grad_p] = grad;
    return PerField{at.coefficient(0) * (grad_v + transpose(grad_v)) - diagonal_matrix<2>(p),
                    -at.coefficient(4) * at.coefficient(3) * grad_p};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad, const At& at) const {
    const auto& [v, p] = u;
    const auto& [grad_v, grad_p] = grad;
    const auto compressibility = at.coefficient(2) * (1 + dot(v, v) + dot(grad_p, grad_p) / 100);
    return PerField{-at.coefficient(1) * (1 + p * p / 100) * (grad_v * v),
                    at.coefficient(4) * (trace(grad_v) + compressibility * p)};
  }
};

struct Porous {
  double contrast = 1;
  double density = 0;
  double compressibility = 0;
  double permeability = 0;
  double sign = 1;
  double unit = 1;

  auto term() const {
    const auto modulus = [*this](const Point<2>& x) { return unit * std::pow(contrast, x[0]); };
    return physics(PorousLaw(), coefficient(modulus), density, compressibility, permeability, sign);
  }
};

struct SlipWall {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& /*at*/) const {
    const auto& [v, p] = u;
    return PerField{-(p * p) * v, sin(p * v[1])};
  }
};

using Pair = MatrixFree<TaylorHood<2>>;

template <int i>
void expect_block_of(const Operator<double>& J, const Operator<double>& block) {
  Vector<double> x(J.index_map());
  Vector<double> product(J.index_map());
  Vector<double> actual(block.index_map());
  x.block(i).copy_from(random_vector(block.index_map(), 0, 1, 7));
  J.vmult(product, x);
  block.vmult(actual, x.block(i));
  EXPECT_LE(relative_difference(actual, product.block(i).copy_to_host()), tolerance<double>()) << i;
}

TEST(DiagonalBlock, IsThatOfTheCoupledJacobian) {
  const Pair pair(taylor_hood_space(ladder_mesh<2>("hanging_curved")));
  auto u = pair.create_vector();
  const auto cells = jacobian(Porous{10, 2, 0.5, 0.1}.term(), u);
  const auto walls = jacobian(std::vector{boundary_physics({}, SlipWall())}, u);
  const auto own = on_field<1>(mass(3.0));
  Operator J(pair, cells, walls, own);
  Operator first(pair.field<0>(), diagonal_block<0>(pair, cells), diagonal_block<0>(pair, walls),
                 diagonal_block<0>(pair, own));
  Operator second(pair.field<1>(), diagonal_block<1>(pair, cells), diagonal_block<1>(pair, walls),
                  diagonal_block<1>(pair, own));
  u.copy_from(random_vector(u.index_map(), 0.2, 1));
  for (auto* one : {&J, &first, &second}) one->update();
  expect_block_of<0>(J, first);
  expect_block_of<1>(J, second);

  const auto at_rest = jacobian(boundary_physics({}, SlipWall()));
  expect_block_of<1>(Operator(pair, at_rest, own),
                     Operator(pair.field<1>(), diagonal_block<1>(pair, at_rest), own.term));
}

Pair clamped_pair(int n_refinements) {
  auto mesh = Mesh<2>::cube();
  mesh.refine(n_refinements);
  mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.5; });
  return Pair(MixedSpace(FunctionSpace<2>(mesh, 2, 2, dirichlet_except({"xmax"})),
                         FunctionSpace<2>(mesh, 1)));
}

MultigridOptions never_direct() {
  MultigridOptions options;
  options.max_direct_dofs = 20;
  return options;
}

/// `storage` is the coefficient of a term on the pressure alone.
NonlinearProblem problem_of(const MultigridOptions& options, const Pair& pair, const Porous& law,
                            double storage = 0) {
  const auto force = [unit = law.unit](const Point<2>& x) { return unit * Point<2>{10 * x[1], 1}; };
  return {options, pair, law.term(), on_field<0>(load(coefficient(force))),
          std::vector(storage == 0 ? 0 : 1, on_field<1>(mass(storage)))};
}

int iterations_at(NonlinearProblem& problem, const Vector<double>& u) {
  auto r = u.clone();
  Vector<double> step(u.index_map());
  problem.residual(r, u);
  problem.linearize(u);
  GMRES<double> gmres({1e-8});
  gmres.flexible = true;
  const auto result = gmres.solve(problem.jacobian(), step, r, problem.preconditioner());
  result.require_success();
  return result.iterations;
}

int iterations_on(const Pair& pair, const Porous& law, double storage = 0) {
  auto problem = problem_of(never_direct(), pair, law, storage);
  return iterations_at(problem, pair.create_vector());
}

TEST(CoupledPreconditioner, KeepsTheIterationsNearlyFlat) {
  const std::pair<const char*, Porous> cases[] = {
      {"incompressible", {}}, {"contrast", {1e4}}, {"permeable", {1, 0, 0, 1}}};
  const Pair coarse = clamped_pair(3);
  const Pair fine = clamped_pair(5);
  for (const auto& [name, law] : cases) {
    const int first = iterations_on(coarse, law);
    EXPECT_GE(first, 3) << name;
    EXPECT_LE(first, 30) << name;
    EXPECT_LE(iterations_on(fine, law), first + 5) << name;
  }
}

TEST(CoupledPreconditioner, ServesEachKindOfPressure) {
  const Pair pair = clamped_pair(3);
  EXPECT_LE(iterations_on(pair, {1, 0, 0, 0, -1}), 19) << "the other sign";
  EXPECT_LE(iterations_on(pair, {1, 0, 0, 0, 1, 1e4}), 19) << "other units";
  EXPECT_LE(iterations_on(pair, {1, 0, 1e-6}), 19) << "nearly incompressible";
  EXPECT_LE(iterations_on(pair, {1, 0, 0, 1e-6}), 19) << "hardly permeable";
  EXPECT_LE(iterations_on(pair, {1, 0, 100}), 9) << "compressible";
  EXPECT_LE(iterations_on(pair, {1, 0, 0, 0, -1}, 100), 9) << "a term of its own";
  EXPECT_LE(iterations_on(pair, {}, -100), 9) << "a negative term of its own";
}

TEST(CoupledPreconditioner, FollowsTheStateAndFactorizesASmallSystem) {
  const Pair pair = clamped_pair(3);
  const Porous law{1, 20, 1e-3};
  auto small = problem_of(MultigridOptions(), pair, law);
  auto large = problem_of(never_direct(), pair, law);
  auto u = pair.create_vector();
  auto v = pair.create_vector();
  GMRES<double> gmres;
  const auto result = Newton(gmres).solve(small, u);
  result.require_success();
  EXPECT_GE(result.iterations, 3);
  EXPECT_EQ(result.linear_iterations, result.iterations);
  Newton(gmres).solve(large, v).require_success();
  EXPECT_LE(relative_difference(v, u.copy_to_host()), 1e-7);

  u.scale(2);
  auto fresh = problem_of(never_direct(), pair, law);
  EXPECT_EQ(iterations_at(large, u), iterations_at(fresh, u));
}

TEST(CoupledPreconditioner, NamesAFieldThatItCannotServe) {
  const Pair pair = clamped_pair(3);
  auto problem = problem_of(never_direct(), pair, {1, 0, 0, 0, /*sign=*/0});
  const auto message = message_of<SolverError>([&] { problem.linearize(pair.create_vector()); });
  EXPECT_THAT(message, ::testing::HasSubstr("field 1"));
  EXPECT_THAT(message, ::testing::HasSubstr("WithDirectSolver()"));
}

/// Three species that diffuse, and turn into each other in a cycle. The last one is at equilibrium.
struct ReactionCycle {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad, const At& /*at*/) const {
    const auto& [grad_a, grad_b, grad_c] = grad;
    return PerField{grad_a, 0.1 * grad_b, 2 * grad_c};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad*/, const At& /*at*/) const {
    const auto& [a, b, c] = u;
    return PerField{c - a * a, a * a - b, b - c};
  }
};

template <class Scalar>
void expect_multigrid_steps_like_factors(const Mesh<2>& mesh) {
  const FunctionSpace<2> field(mesh, 1);
  const MatrixFree<MixedElement<Scalar, Scalar, Scalar>> cells(MixedSpace(field, field, field));
  const auto advance = [&](int max_direct_dofs, Vector<double>& u) {
    MultigridOptions options;
    options.max_direct_dofs = max_direct_dofs;
    TransientProblem problem(options, cells, physics(ReactionCycle()), on_field<0>(capacity(1)),
                             on_field<1>(capacity(2)));
    interpolate(
        field, [](const Point<2>& x) { return 1 + x[0] * x[1]; }, u.block(0));
    const TimeResult result = TimeStepper(problem, {TimeScheme::sdirk2, 0.1}).advance(u, 0.3);
    result.require_success();
    return static_cast<double>(result.linear_iterations) / result.newton_iterations;
  };
  auto by_factors = cells.create_vector();
  auto by_multigrid = cells.create_vector();
  const double with_factors = advance(5000, by_factors);
  const double with_multigrid = advance(20, by_multigrid);
  EXPECT_GT(with_multigrid, with_factors);
  EXPECT_LE(with_multigrid, 5);
  EXPECT_LE(relative_difference(by_multigrid, by_factors.copy_to_host()), 1e-7);
}

TEST(CoupledPreconditioner, StepsThreeFieldsInTime) {
  auto mesh = Mesh<2>::cube();
  mesh.refine(4);
  expect_multigrid_steps_like_factors<Element<2, 1>>(mesh);
}

TEST(CoupledPreconditioner, ServesALawOnSimplices) {
  auto mesh = simplex_box<2>(3);
  mesh.refine(3);
  expect_multigrid_steps_like_factors<SimplexElement<2, 1>>(mesh);
}

}  // namespace
}  // namespace sumac::testing
