// AnyElement against the named elements, and against known values at each built degree.

#include "elements/comparison.h"
#include "sumac/fields/interpolate.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/elasticity.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

struct Conduction {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    return (at.coefficient() + u * u) * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& grad_u, const At& at) const {
    return dot(at.point(), grad_u) - at.time() * u * u;
  }
};

/// A source that depends on u, though its derivative is zero.
struct Thermostat {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return select(u < 2, at.time(), -at.time());
  }
};

struct Emission {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    return dot(at.normal(), at.point()) * (at.coefficient() - u * u);
  }
};

struct Stretching {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    return (at.point()[0] + dot(u, u)) * grad_u;
  }
};

struct Pressure {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& /*u*/, const At& at) const {
    return -at.coefficient() * at.normal();
  }
};

template <class Named, class Any, class... Terms>
void expect_same_residual(const Named& named, const Any& any, const Terms&... terms) {
  const auto u = random_vector(any.space().index_map(), 2, 0.5);
  auto expected = any.create_vector();
  auto actual = random_vector(u.index_map(), 7, 1);
  Residual(named, terms...).evaluate(expected, u, 0.5);
  Residual(any, terms...).evaluate(actual, u, 0.5);
  EXPECT_LE(relative_difference(actual, expected.copy_to_host()), tolerance<double>());
}

template <class Named, class Any>
void check_scalar_forms(const Named& named, const Any& any) {
  const auto k = coefficient(wavy);
  const auto reference = [&](const auto& stiffness, const auto& m) {
    return Operator(named, helmholtz(as_data(stiffness), as_data(m)));
  };
  expect_same(Operator(any, laplace(2)), reference(2.0, 0.0));
  expect_same(Operator(any, helmholtz(2, 3)), reference(2.0, 3.0));
  expect_same(Operator(any, laplace(k)), reference(wavy, 0.0));
  expect_same(Operator(any, helmholtz(2, any.tabulate(wavy))), reference(2.0, wavy));
  expect_same(Operator(any, mass(3)), reference(0.0, 3.0));
  expect_same(Operator(any, mass(k)), reference(0.0, wavy));

  const MatrixFree<typename Any::Element::template WithNumber<float>> in_float(any.space());
  expect_same(Operator(in_float, laplace(k), mass(3)), reference(wavy, 3.0));
  const Any bare(any.space(), {update_nothing});
  expect_same(Operator(bare, laplace(k), mass(3)), reference(wavy, 3.0));
}

template <class Named, class Any>
void check_scalar_laws(const Named& named, const Any& any) {
  const auto k = coefficient(wavy);
  const auto cells = physics(Conduction(), k);
  const auto faces = boundary_physics({}, Emission(), k);
  expect_same_residual(named, any, cells, faces);
  expect_same_residual(named, any, load(k), load(2), neumann({}, k), robin({}, k, 1));
  expect_same_residual(named, any, physics(Thermostat()));

  const auto u = random_vector(any.space().index_map(), 2, 0.5);
  const auto derivative = [&](const auto& matrix_free) {
    return Operator(matrix_free, jacobian(cells, u, 0.5), jacobian(faces, u, 0.5));
  };
  expect_same(derivative(any), derivative(named));
}

template <class Named, class Any>
void check_vector_field(const Named& named, const Any& any) {
  const auto k = coefficient(wavy);
  expect_same(Operator(any, elasticity(3, 2)), Operator(named, elasticity(3, 2, 0)));
  expect_same(Operator(any, elasticity(3, k, 5)), Operator(named, elasticity(3, k, 5)));
  expect_same(Operator(any, mass(k)), Operator(named, elasticity(0, 0, k)));
  expect_same(Operator(any, helmholtz(k, 2)), Operator(named, helmholtz(k, as_data(2.0))));

  const MatrixFree<typename Any::Element::template WithNumber<float>> in_float(any.space());
  expect_same(Operator(in_float, elasticity(3, k), mass(5)), Operator(named, elasticity(3, k, 5)));

  const auto force = coefficient([](const Point<Any::dim>& x) { return 2 * x; });
  expect_same_residual(named, any, load(force), traction({}, force),
                       boundary_physics({}, Pressure(), k));
  expect_same_residual(named, any, physics(Stretching()));
}

TEST(AnyElement, EqualsTheNamedScalarElementOnQuadrilaterals) {
  on_varied_meshes<Element<2, test_degree>>([](const auto& named, const auto& any) {
    check_scalar_forms(named, any);
    check_scalar_laws(named, any);
  });
}

TEST(AnyElement, EqualsTheNamedScalarElementOnTetrahedra) {
  on_varied_meshes<SimplexElement<3, test_degree>>([](const auto& named, const auto& any) {
    check_scalar_forms(named, any);
    check_scalar_laws(named, any);
  });
}

TEST(AnyElement, EqualsTheNamedVectorElementOnHexahedra) {
  on_varied_meshes<Element<3, test_degree, 3>>(
      [](const auto& named, const auto& any) { check_vector_field(named, any); });
}

TEST(AnyElement, EqualsTheNamedVectorElementOnTriangles) {
  on_varied_meshes<SimplexElement<2, test_degree, 2>>(
      [](const auto& named, const auto& any) { check_vector_field(named, any); });
}

TEST(AnyElement, EvaluatesALawOnMoreCellsThanItsBufferHolds) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {90, 91}), test_degree);
  expect_same_residual(MatrixFree<Element<2, test_degree>>(space), MatrixFree<AnyElement<2>>(space),
                       physics(Conduction(), coefficient(wavy)));
}

TEST(AnyElement, GivesTheSameMultigridCycle) {
  auto mesh = ladder_mesh<2>("hanging_curved");
  mesh.refine(1);
  const FunctionSpace<2> space(mesh, test_degree, dirichlet({mesh.boundary_names().front()}));
  const auto u = random_vector(space.index_map(), 0.2, 0.01);
  const auto b = random_vector(space.index_map(), 0, 1);
  MultigridOptions options;
  options.max_direct_dofs = 20;
  const auto cycle = [&](const auto& matrix_free) {
    const auto k = coefficient(wavy);
    const Multigrid multigrid(options, matrix_free, jacobian(physics(Conduction(), k), u),
                              jacobian(robin({}, k, 1), u));
    EXPECT_GE(multigrid.level_sizes().size(), 2);
    auto x = matrix_free.create_vector();
    multigrid.vmult(x, b);
    return x;
  };
  EXPECT_LE(relative_difference(cycle(MatrixFree<AnyElement<2>>(space)),
                                cycle(MatrixFree<Element<2, test_degree>>(space)).copy_to_host()),
            1e-4);
}

/// Solves with multigrid for a polynomial that the space holds, in units that leave the range of
/// float if `unit` is far from 1.
template <int dim>
void expect_polynomial_solution(const Mesh<dim>& mesh, int degree, double unit) {
  const MatrixFree<AnyElement<dim>> any(FunctionSpace<dim>(mesh, degree, dirichlet({"xmin"})));
  const auto source = coefficient([=](const Point<dim>& x) {
    return degree == 1 ? 0 : -unit * degree * (degree - 1) * std::pow(x[0], degree - 2);
  });
  const auto b = load_vector(any, load(source), neumann({"xmax"}, unit * degree));
  auto u = any.create_vector();
  const Operator A(any, laplace(unit));
  const Multigrid multigrid(any, laplace(unit));
  const auto result = CG<>({1e-11}).solve(A, u, b, multigrid);
  result.require_success();
  EXPECT_LE(result.iterations, 25);

  auto exact = any.create_vector();
  interpolate(
      any.space(), [=](const Point<dim>& x) { return std::pow(x[0], degree); }, exact);
  EXPECT_LE(relative_difference(u, exact.copy_to_host()), 1e-8);
}

TEST(AnyElement, SolvesAtEachBuiltDegree) {
  for (const int degree : built_degrees()) {
    SCOPED_TRACE(degree);
    expect_polynomial_solution(Mesh<2>::box({0, 0}, {1, 1}, {3, 3}), degree, 1e-60);
    expect_polynomial_solution(Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {2, 2, 2}), degree, 1);
    if (degree > max_simplex_degree) continue;
    expect_polynomial_solution(simplex_box<2>(3), degree, 1);
    expect_polynomial_solution(simplex_box<3>(2), degree, 1e60);
  }
}

struct Cubic {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return 8 - u * u * u;
  }
};

TEST(AnyElement, ServesNonlinearAndTransientProblems) {
  const MatrixFree<AnyElement<2>> any(FunctionSpace<2>(simplex_box<2>(3), test_degree));
  const std::size_t n = any.space().index_map()->n_owned();
  auto u = random_vector(any.space().index_map(), 1.5, 0.1);
  NonlinearProblem steady(any, laplace(), physics(Cubic()));
  CG<> cg;
  Newton(cg).solve(steady, u).require_success();
  EXPECT_LE(relative_difference(u, std::vector<double>(n, 2)), 1e-7);

  TransientProblem heating(any, laplace(), load(3));
  TimeStepper(heating, {TimeScheme::bdf2, 0.25}).advance(u, 1).require_success();
  EXPECT_LE(relative_difference(u, std::vector<double>(n, 5)), 1e-6);
}

TEST(AnyElement, RefusesWhatIsNotBuilt) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  const auto built = built_degrees();
  for (int degree = 1; degree <= FunctionSpace<2>::max_degree; ++degree) {
    const auto make = [&] { return MatrixFree<AnyElement<2>>(FunctionSpace<2>(mesh, degree)); };
    if (std::find(built.begin(), built.end(), degree) != built.end())
      EXPECT_EQ(Boundary(make()).create_point_data(2).n_entries(), 2);
    else
      EXPECT_THAT(message_of<UsageError>(make), HasSubstr("SUMAC_DEGREES"));
  }
  EXPECT_THAT(message_of<UsageError>(
                  [&] { return MatrixFree<AnyElement<2>>(FunctionSpace<2>(mesh, 1, 2)); }),
              HasSubstr("components"));
  const MatrixFree<AnyElement<2, 2>> bare(FunctionSpace<2>(mesh, 1, 2), {update_nothing});
  EXPECT_THAT(message_of<UsageError>([&] { return Operator(bare, mass()); }),
              HasSubstr("update_JxW_values"));
}

}  // namespace
}  // namespace sumac::testing
