#include "physics/checks.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"

namespace sumac::testing {
namespace {

using detail::Diffusion;
using Scalar = Element<2, 3>;

/// Each weight switches on a kind of term. The coefficient is a diffusivity.
struct Mixture {
  double k_of_u = 0;
  double k_of_gradient = 0;
  double skew = 0;
  double advection = 0;
  double square = 0;
  double pole = 0;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    const U k = at.coefficient() + k_of_u * u * u + k_of_gradient * norm(grad_u);
    return k * grad_u + skew * Gradient{grad_u[1], -grad_u[0]};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& grad_u, const At& at) const {
    const U smooth = -advection * dot(at.point(), grad_u) - square * (1 + at.time()) * u * u;
    return pole == 0 ? smooth : smooth + pole / u;
  }
};

struct Radiation {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    return (at.time() + dot(at.normal(), at.point())) * (at.coefficient() - pow(u, 4));
  }
};

/// Heats the second material of the plate.
struct Heater {
  int tag;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient&, const At& at) const {
    return select(at.material() == tag, u * u, 0);
  }
};

using ScalarPhysics = ::testing::TestWithParam<std::string>;

TEST_P(ScalarPhysics, JacobianEqualsFiniteDifferences) {
  const MatrixFree<Scalar> matrix_free(ladder_space<Scalar>(GetParam()));
  const auto u = random_vector(matrix_free.space().index_map(), 2, 0.5);
  const auto cells = physics(Mixture{0.5, 0.1, 0.3, 2, 1, 3}, coefficient(wavy));
  const auto faces = boundary_physics({}, Radiation{}, coefficient(wavy));
  expect_derivative(Operator(matrix_free, jacobian(cells, u, 0.5), jacobian(faces, u, 0.5)),
                    Residual(matrix_free, cells, faces), u, 0.5);
}

TEST_P(ScalarPhysics, JacobianEqualsTheAssembledMatrix) {
  const MatrixFree<Scalar> matrix_free(ladder_space<Scalar>(GetParam()));
  const auto u = random_vector(matrix_free.space().index_map(), 1.5, 0);
  Mixture law;
  law.square = 2;
  Form<2> form;
  form.diffusion = wavy;
  form.mass = constant(6);
  form.robin = wavy;
  BoundaryGroups last_group;
  if (const auto groups = matrix_free.space().mesh().boundary_names(); !groups.empty()) {
    form.robin_groups = {groups.back()};
    last_group = {groups.back()};
  }
  expect_equal(
      Operator(matrix_free, jacobian(physics(law, matrix_free.tabulate(wavy)), u),
               jacobian(robin(last_group, coefficient(wavy), 1), u), jacobian(neumann({}, 1), u)),
      reference_for(matrix_free), form);
}

INSTANTIATE_TEST_SUITE_P(Physics, ScalarPhysics,
                         ::testing::Values("single_cell", "sheared", "mixed", "hanging_rotated",
                                           "hanging_periodic"),
                         parameter_as_name);

class OnAMixedMesh : public ::testing::Test {
 protected:
  MatrixFree<Scalar> matrix_free{ladder_space<Scalar>("mixed")};
  Vector<double> u = random_vector(matrix_free.space().index_map(), 2, 0.5);

  template <class K>
  void check(const Mixture& law, const K& k, Diffusion diffusion, int numbers_per_point) {
    const Operator J(matrix_free, jacobian(physics(law, k), u));
    expect_storage<Scalar>(J, diffusion, numbers_per_point);
    expect_derivative(J, Residual(matrix_free, physics(law, k)), u);
  }
};

TEST_F(OnAMixedMesh, AJacobianStoresOnlyWhatVaries) {
  check({}, 3, Diffusion::scalar, 0);
  check({}, coefficient(wavy), Diffusion::scalar, 1);
  check({/*k_of_u=*/1}, 1, Diffusion::scalar, 3);
  check({0, /*k_of_gradient=*/1}, 1, Diffusion::symmetric, 3);
  check({0, 0, /*skew=*/1}, 1, Diffusion::general, 0);
  check({0, 0, 0, /*advection=*/1}, 1, Diffusion::scalar, 2);
  check({0, 0, 0, 0, /*square=*/2}, 1, Diffusion::scalar, 1);
  check({0, 0, 0, 0, /*square=*/2}, 0, Diffusion::scalar, 1);
}

TEST_F(OnAMixedMesh, AnUpdateFollowsAChangeOfStructure) {
  const auto term = physics(Mixture{1, 0, 0, 0, 2}, 1);
  const Residual F(matrix_free, term);
  auto state = matrix_free.create_vector();
  Operator J(matrix_free, jacobian(term, state));
  for (const double scale : {0.0, 1.0, 2.0, 0.0}) {
    state.scale_and_add(0, scale, u);
    J.update();
    expect_storage<Scalar>(J, Diffusion::scalar, scale == 0 ? 0 : 4);
    expect_derivative(J, F, state);
  }
}

TEST_F(OnAMixedMesh, AJacobianThatVanishesStillOverwritesTheProduct) {
  const Operator J(matrix_free, jacobian(physics(Mixture{}, 0), u));
  auto product = matrix_free.create_vector();
  product.fill(1);
  J.vmult_plain(product, u);
  EXPECT_EQ(product.l2_norm(), 0);
}

TEST_F(OnAMixedMesh, AnUpdateRereadsTimeAndParameters) {
  double time = 0;
  double k = 1;
  double shift = 0;
  const auto term = physics(Mixture{0, 0, 0, 0, 2}, std::cref(k));
  const Residual F(matrix_free, term, mass(5));
  Operator J(matrix_free, jacobian(term, u, std::cref(time)), mass(std::cref(shift)));
  time = 3;
  k = 0.25;
  shift = 5;
  J.update();
  expect_derivative(J, F, u, time);
}

TEST_F(OnAMixedMesh, ADerivativeThatIsNotFiniteReachesTheResult) {
  const auto zero = matrix_free.create_vector();
  const Operator J(matrix_free, jacobian(physics(Mixture{0, 0, 0, 0, 0, /*pole=*/1}, 1), zero));
  auto product = matrix_free.create_vector();
  J.vmult(product, u);
  EXPECT_FALSE(std::isfinite(product.max_norm()));
}

TEST_F(OnAMixedMesh, MisfitCoefficientsAndMissingGeometryAreRefused) {
  EXPECT_THAT(message_of<UsageError>([&] {
                Residual(matrix_free, neumann({}, Point<2>{1, 2}));
              }),
              ::testing::HasSubstr("has 2 entries, but needs 1"));
  const MatrixFree<Scalar> bare(matrix_free.space(), {update_JxW_values});
  EXPECT_THAT(message_of<UsageError>([&] { Residual(bare, physics(Mixture{}, 1)); }),
              ::testing::HasSubstr("update_gradients"));
}

TEST(Physics, ALawSeesTheMaterial) {
  const auto mesh = Mesh<2>::read(data_file("plate_with_hole.msh"));
  const MatrixFree<Scalar> matrix_free(FunctionSpace<2>(mesh, Scalar::degree));
  const int copper = mesh.material_tag("copper");
  const auto u = random_vector(matrix_free.space().index_map(), 2, 0);
  const auto term = physics(Heater{copper});
  const auto slope = [=](const Point<2>&, int material) { return material == copper ? -4.0 : 0.0; };
  expect_derivative(Operator(matrix_free, mass(coefficient(slope))), Residual(matrix_free, term),
                    u);
  expect_derivative(Operator(matrix_free, jacobian(term, u)), Residual(matrix_free, term), u);
}

TEST(NonlinearProblem, NewtonFindsAKnownSolutionOfALawThatDividesByU) {
  // u = 2 balances 8 / u = (1 + t) u^2 + 3 u + f at t = 1, and the Robin data.
  const MatrixFree<Scalar> matrix_free(
      FunctionSpace<2>(Mesh<2>::box({0, 0}, {1, 1}, {3, 1}), Scalar::degree));
  NonlinearProblem problem(WithJacobi(), matrix_free, physics(Mixture{1, 0, 0, 1, 1, 8}, 1),
                           mass(3), load(10), robin({"xmax"}, 5, 10));
  problem.time = 1;
  EXPECT_THROW(problem.jacobian(), UsageError);

  auto u = matrix_free.create_vector();
  u.fill(1);
  GMRES<double> gmres;
  Newton(gmres, {1e-12}).solve(problem, u).require_success();
  EXPECT_LE(relative_difference(u, std::vector<double>(u.index_map()->n_owned(), 2)), 1e-9);
}

}  // namespace
}  // namespace sumac::testing
