#include "sumac/physics/advection.h"

#include "physics/checks.h"
#include "sumac/fields/component_sums.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/quantity.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/jacobi.h"

namespace sumac::testing::advection {

using ::testing::HasSubstr;
using Plane = DiscontinuousElement<2, 2>;
using Solid = DiscontinuousElement<3, 1>;

/// A velocity that changes its sign within faces, is not free of divergence, and has no period.
struct Swirl {
  template <int dim>
  SUMAC_FUNCTION Tensor<double, dim> operator()(const Point<dim>& x) const {
    Tensor<double, dim> velocity;
    for (int d = 0; d < dim; ++d) velocity[d] = (d - 0.6) * (x[(d + 1) % dim] - 0.4) + 0.3 * x[d];
    return velocity;
  }
};

/// What the velocity in coefficient 0 carries out of the domain.
struct CarriedOut {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& at) const {
    U outward = 0;
    for (int d = 0; d < At::dim; ++d) outward += at.coefficient(0, d) * at.normal()[d];
    return select(outward > 0, outward * u, U(0));
  }
};

template <class Element>
void expect_conservation(const std::string& name) {
  const auto space = discontinuous_space(ladder_mesh<Element::dim>(name), Element::degree);
  const MatrixFree<Element> matrix_free(space);
  const auto velocity = coefficient(Swirl());
  const auto u = random_vector(space.index_map(), 1, 1);
  auto rate = matrix_free.create_vector();
  Operator(matrix_free, upwind_advection(velocity)).vmult(rate, u);
  const double lost = integral(Boundary(matrix_free), quantity(CarriedOut(), velocity), u);
  EXPECT_GT(rate.max_norm(), 1e-3) << name;
  EXPECT_NEAR(component_sums(space, rate)[0], lost, tolerance<double>() * rate.l2_norm()) << name;
}

TEST(UpwindAdvection, LosesOnlyWhatCrossesTheBoundary) {
  for (const char* name : {"single_cell", "curved", "rotated_faces", "hanging_curved",
                           "hanging_rotated", "periodic", "hanging_periodic"}) {
    expect_conservation<Plane>(name);
    expect_conservation<Solid>(name);
  }
}

/// A linear solution is exact only if both sides of each face are read at the same points.
template <class Element>
void expect_exact_for_linear_solution(const FunctionSpace<Element::dim>& space) {
  constexpr int dim = Element::dim;
  Tensor<double, dim> velocity;
  Tensor<double, dim> slope;
  for (int d = 0; d < dim; ++d) {
    velocity[d] = 1 - 0.7 * d;
    slope[d] = 2 + d * d;
  }
  const auto exact = [slope](const Point<dim>& x) { return 1 + dot(slope, x); };
  const MatrixFree<Element> matrix_free(space);
  auto u = matrix_free.create_vector();
  interpolate(space, exact, u);
  auto product = matrix_free.create_vector();
  Operator(matrix_free, upwind_advection(velocity)).vmult_plain(product, u);
  const auto b = load_vector(matrix_free, load(dot(velocity, slope)),
                             upwind_inflow(velocity, coefficient(exact)));
  EXPECT_LE(relative_difference(product, b.copy_to_host()), 10 * tolerance<double>());
}

TEST(UpwindAdvection, IsExactForALinearSolution) {
  for (const char* name : {"sheared", "rotated_faces", "hanging", "hanging_rotated"}) {
    SCOPED_TRACE(name);
    expect_exact_for_linear_solution<Plane>(discontinuous_space(ladder_mesh<2>(name), 2));
    expect_exact_for_linear_solution<Solid>(discontinuous_space(ladder_mesh<3>(name), 1));
    expect_exact_for_linear_solution<Element<2, 2>>({ladder_mesh<2>(name), 2});
  }
}

TEST(UpwindAdvection, CarriesNothingUpstream) {
  const auto space = discontinuous_space(Mesh<2>::box({0, 0}, {1, 1}, {4, 3}), 2);
  const MatrixFree<Plane> matrix_free(space);
  const auto right_half = coefficient([](const Point<2>& x) { return x[0] > 0.5 ? 1.0 : 0.0; });
  // Every shape function of this element has a positive integral.
  const auto on_right = load_vector(matrix_free, load(right_half));
  const auto weights = on_right.copy_to_host();
  const auto reach = [&](double speed) {
    auto rate = matrix_free.create_vector();
    Operator(matrix_free, upwind_advection(Tensor<double, 2>{speed, 0.3})).vmult(rate, on_right);
    const auto rates = rate.copy_to_host();
    double on_left = 0;
    for (std::size_t i = 0; i < rates.size(); ++i)
      if (weights[i] == 0) on_left = std::max(on_left, std::abs(rates[i]));
    return mpi::max(space.communicator(), on_left);
  };
  EXPECT_EQ(reach(1), 0);
  EXPECT_GT(reach(-1), 1e-5);
}

TEST(UpwindAdvection, ConvergesAcrossHangingAndPeriodicFaces) {
  const Tensor<double, 2> velocity{1, -0.4};
  const auto phase = [](const Point<2>& x) { return 2 * M_PI * (x[0] + x[1]); };
  const auto exact = [phase](const Point<2>& x) { return std::sin(phase(x)); };
  const auto f = [phase](const Point<2>& x) {
    return 10 * std::sin(phase(x)) + 0.6 * 2 * M_PI * std::cos(phase(x));
  };
  auto mesh = ladder_mesh<2>("hanging_periodic");
  std::vector<double> errors;
  for (int level = 0; level < 2; ++level) {
    mesh.refine();
    const auto space = discontinuous_space(mesh, 2);
    const MatrixFree<Plane> matrix_free(space);
    const Operator A(matrix_free, mass(10), upwind_advection(velocity));
    auto u = matrix_free.create_vector();
    GMRES<double>()
        .solve(A, u, load_vector(matrix_free, load(coefficient(f))), Jacobi<double>(A.diagonal()))
        .require_success();
    errors.push_back(l2_error(space, u, exact));
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 3, 0.25);
}

TEST(UpwindAdvection, CarriesEachComponentAlike) {
  const auto mesh = ladder_mesh<2>("hanging_rotated");
  const auto scalars = discontinuous_space(mesh, 2);
  const auto pairs = discontinuous_space(mesh, 2, 2);
  const auto form = upwind_advection(coefficient(Swirl()));
  const auto u = random_vector(scalars.index_map(), 0, 1);
  const auto paired = [](const Vector<double>& scalar) {
    std::vector<double> entries;
    for (const double entry : scalar.copy_to_host())
      entries.insert(entries.end(), {entry, -2 * entry});
    return entries;
  };
  Vector<double> expected(scalars.index_map());
  Operator(MatrixFree<Plane>(scalars), form).vmult(expected, u);
  Vector<float> actual(pairs.index_map());
  Operator(MatrixFree<DiscontinuousElement<2, 2, 2, 3, float>>(pairs), form)
      .vmult(actual, to_device<float>(pairs.index_map(), paired(u)));
  EXPECT_LE(relative_difference(actual, paired(expected)), tolerance<float>());
}

TEST(UpwindAdvection, TakesAFieldOrAFunctionOnTheDevice) {
  const auto mesh = ladder_mesh<2>("hanging_rotated");
  const MatrixFree<Plane> matrix_free(discontinuous_space(mesh, 2));
  const FunctionSpace<2> vectors(mesh, 1, 2);
  Vector<double> wind(vectors.index_map());
  Operator of_field(matrix_free, upwind_advection(coefficient(vectors, wind)));
  const Residual residual(matrix_free, upwind_advection(coefficient(vectors, wind)));
  interpolate(vectors, Swirl(), wind);

  const auto u = random_vector(matrix_free.space().index_map(), 0, 1);
  auto product = matrix_free.create_vector();
  Operator(matrix_free, upwind_advection(coefficient(Swirl()))).vmult(product, u);
  const auto expected = product.copy_to_host();
  Operator(matrix_free, upwind_advection(coefficient(on_device(Swirl())))).vmult(product, u);
  EXPECT_LE(relative_difference(product, expected), tolerance<double>());
  residual.evaluate(product, u);
  EXPECT_LE(relative_difference(product, expected), tolerance<double>());
  of_field.vmult(product, u);
  EXPECT_EQ(product.max_norm(), 0);
  of_field.update();
  of_field.vmult(product, u);
  EXPECT_LE(relative_difference(product, expected), tolerance<double>());
}

TEST(UpwindAdvection, RefusesAVelocityThatDoesNotSuit) {
  const auto mesh = ladder_mesh<2>("cube");
  const MatrixFree<Plane> matrix_free(discontinuous_space(mesh, 2));
  const auto message_for = [&](const auto& velocity) {
    return message_of<UsageError>(
        [&] { return Operator(matrix_free, upwind_advection(velocity)); });
  };
  const auto broken = discontinuous_space(mesh, 1, 2);
  const Vector<double> two_valued(broken.index_map());
  const FunctionSpace<2> scalars(mesh, 1);
  const Vector<double> potential(scalars.index_map());
  EXPECT_THAT(message_for(Tensor<double, 3>{1, 2, 3}), HasSubstr("3 entries, but needs 2"));
  EXPECT_THAT(message_for(coefficient(scalars, potential)), HasSubstr("1 entries, but needs 2"));
  EXPECT_THAT(message_for(coefficient(broken, two_valued)), HasSubstr("discontinuous space"));
  EXPECT_THAT(message_for(coefficient(scalars, potential, gradients)), HasSubstr("gradients"));
  EXPECT_THAT(message_of<UsageError>([&] { load_vector(matrix_free, upwind_inflow(1, 1)); }),
              HasSubstr("The velocity has 1 entries"));
}

}  // namespace sumac::testing::advection
