#include "physics/checks.h"
#include "sumac/fields/component_sums.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/physics/advection.h"
#include "sumac/physics/diagonal_block.h"
#include "sumac/physics/nodal_average.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/projection.h"
#include "sumac/problems/transient_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::testing::laws {

using ::testing::HasSubstr;
using Scalar = DiscontinuousElement<2, 2>;
using Pair = DiscontinuousElement<2, 1, 2>;
using Coupled = MixedElement<Element<2, 1>, DiscontinuousElement<2, 1>>;

/// div(b u^2 / 2) + decay u = 0, with the flux of Lax and Friedrichs. Coefficient 0 is the
/// direction b, which grows in time.
struct Burgers {
  double decay = 0;

  template <class At>
  static SUMAC_FUNCTION auto direction(const At& at) {
    return (1 + at.time()) *
           Tensor<typename At::Value, 2>{at.coefficient(0, 0), at.coefficient(0, 1)};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& at) const {
    return -0.5 * u * u * direction(at);
  }

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, const At& /*at*/) const {
    return -decay * u;
  }

  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const auto along = dot(direction(at), at.normal());
    const auto squares = u_inner * u_inner + u_outer * u_outer;
    return -0.25 * along * squares - 0.5 * abs(along) * sqrt(squares) * (u_inner - u_outer);
  }
};

const Tensor<double, 2> drift{1, -0.4};

Vector<double> residual_at(const Residual<double>& F, const Vector<double>& u, double time = 0) {
  Vector<double> r(F.index_map());
  F.evaluate(r, u, time);
  return r;
}

/// Compares `J` with central differences of `F`, and its diagonal with its columns.
void expect_jacobian(const Operator<double>& J, const Residual<double>& F, const Vector<double>& u,
                     double time = 0) {
  constexpr double h = 1e-6;
  const auto direction = random_vector(J.index_map(), 0, 1, 4);
  auto moved = u.clone();
  moved.add(h, direction);
  auto difference = residual_at(F, moved, time);
  moved.add(-2 * h, direction);
  difference.scale_and_add(0.5 / h, -0.5 / h, residual_at(F, moved, time));
  Vector<double> product(J.index_map());
  J.vmult_plain(product, direction);
  EXPECT_LE(relative_difference(product, difference.copy_to_host()), 1e-7);

  const auto diagonal = J.diagonal().copy_to_host();
  const int rank = mpi::rank(J.index_map()->communicator());
  for (int owner = 0; owner < mpi::size(J.index_map()->communicator()); ++owner)
    for (std::size_t step = 0; step < 8; ++step) {
      const bool is_mine = owner == rank && !diagonal.empty();
      const std::size_t i = is_mine ? step * 37 % diagonal.size() : 0;
      std::vector<double> unit(diagonal.size());
      if (is_mine) unit[i] = 1;
      J.vmult(product, to_device<double>(J.index_map(), unit));
      if (is_mine) {
        EXPECT_NEAR(product.copy_to_host()[i], diagonal[i], 1e-12);
      }
    }
}

TEST(NumericalFlux, HasTheDerivativeOfItsResidual) {
  for (const char* name : {"single_cell", "hanging_rotated", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<Scalar> matrix_free(discontinuous_space(ladder_mesh<2>(name), 2));
    const auto term = physics(Burgers{2}, drift);
    const Residual F(matrix_free, term);
    auto u = matrix_free.create_vector();
    double time = 0;
    Operator J(matrix_free, jacobian(term, u, std::cref(time)));
    const auto state = random_vector(u.index_map(), 2, 1);
    u.copy_from(state);
    time = 0.5;
    J.update();
    // The Jacobian keeps the state and the time of its update.
    u.scale(3);
    time = 7;
    expect_jacobian(J, F, state, 0.5);
  }
}

/// The shallow-water equations along x, for the depth and the discharge.
struct ShallowWater {
  template <class U>
  static SUMAC_FUNCTION U along_x(const U& u) {
    return {-u[1], -u[1] * u[1] / u[0] - 0.5 * u[0] * u[0]};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& /*at*/) const {
    return outer(along_x(u), Tensor<typename At::Value, 2>{1, 0});
  }

  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    return 0.5 * at.normal()[0] * (along_x(u_inner) + along_x(u_outer)) -
           sqrt(u_inner[0] + u_outer[0]) * (u_inner - u_outer);
  }
};

TEST(NumericalFlux, ConservesAndLinearizesASystem) {
  const auto space = discontinuous_space(ladder_mesh<2>("hanging_periodic"), 1, 2);
  const MatrixFree<Pair> matrix_free(space);
  const auto term = physics(ShallowWater());
  const Residual F(matrix_free, term);
  const auto u = random_vector(space.index_map(), 2, 1);
  const auto r = residual_at(F, u);
  for (const double sum : component_sums(space, r))
    EXPECT_NEAR(sum, 0, tolerance<double>() * r.l2_norm());
  expect_jacobian(Operator(matrix_free, jacobian(term, u)), F, u);

  auto at_rest = matrix_free.create_vector();
  interpolate(
      space,
      [](const Point<2>& /*x*/) {
        return Tensor<double, 2>{2, 0.5};
      },
      at_rest);
  EXPECT_LE(residual_at(F, at_rest).max_norm(), tolerance<double>());
}

TEST(NumericalFlux, IsLeftOutOnAContinuousElement) {
  const auto mesh = ladder_mesh<2>("hanging");
  const auto tested_with_itself = [](const auto& matrix_free) {
    auto u = matrix_free.create_vector();
    interpolate(
        matrix_free.space(), [](const Point<2>& x) { return 1 + x[0] * x[1] * x[1]; }, u);
    return residual_at(Residual(matrix_free, physics(Burgers{2}, drift)), u).dot(u);
  };
  EXPECT_NEAR(tested_with_itself(MatrixFree<Element<2, 2>>({mesh, 2})),
              tested_with_itself(MatrixFree<Scalar>(discontinuous_space(mesh, 2))), 1e-12);
}

/// It leaves the cell with the higher material, at a rate that tells the sizes of both cells.
struct AcrossMaterials {
  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& /*u_inner*/, const U& /*u_outer*/,
                                     const At& at) const {
    const auto inner = at.inner();
    const auto outer = at.outer();
    const auto size =
        select(inner.material() > outer.material(), inner.cell_size() + 10 * outer.cell_size(),
               outer.cell_size() + 10 * inner.cell_size());
    return (outer.material() - inner.material()) * size * at.point()[1] * at.coefficient();
  }
};

TEST(NumericalFlux, SeesTheMaterialsAndSizesOfBothCells) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 3});
  const auto is_right = [](const Point<2>& x) { return x[0] > 0.5; };
  mesh.add_material("right", is_right);
  mesh.refine_where(is_right);
  const MatrixFree<Scalar> matrix_free(discontinuous_space(mesh, 2));
  const auto tags = mesh.material_tags();
  ASSERT_EQ(tags.size(), 2U);
  ASSERT_EQ(tags[1], mesh.material_tag("right"));
  const auto r = residual_at(Residual(matrix_free, physics(AcrossMaterials(), 3.0)),
                             matrix_free.create_vector());
  const auto entries = r.copy_to_host();
  const auto on_right =
      load_vector(matrix_free,
                  load(coefficient([&](const Point<2>& x) { return is_right(x) ? 1.0 : 0.0; })))
          .copy_to_host();
  double sum = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) sum += on_right[i] > 0 ? entries[i] : 0;
  EXPECT_NEAR(mpi::sum(mesh.communicator(), sum), (tags[1] - tags[0]) * (0.25 + 10 * 0.5) * 0.5 * 3,
              1e-11);
}

TEST(NumericalFlux, RefusesOnlyTheTwoValuedCoefficientsThatItReads) {
  const auto mesh = ladder_mesh<2>("cube", MPI_COMM_SELF);
  const auto space = discontinuous_space(mesh, 2);
  const MatrixFree<Scalar> matrix_free(space);
  const auto u = random_vector(space.index_map(), 2, 1);
  const auto data = matrix_free.create_point_data();
  const auto of_material = coefficient([](const Point<2>& /*x*/, int tag) { return tag + 1.0; });
  const FunctionSpace<2> continuous(mesh, 1);
  const Vector<double> field(continuous.index_map());

  const auto expected = residual_at(Residual(matrix_free, physics(Burgers(), drift)), u);
  const Residual with_unread(matrix_free, physics(Burgers(), drift, data));
  EXPECT_LE(relative_difference(residual_at(with_unread, u), expected.copy_to_host()),
            tolerance<double>());

  if (on_gpu) return;  // A kernel ends the program there.
  const auto expect_refusal = [&](const auto& two_valued) {
    const Residual F(matrix_free, physics(AcrossMaterials(), two_valued));
    EXPECT_THAT(message_of<UsageError>([&] { residual_at(F, u); }), HasSubstr("no single value"));
  };
  expect_refusal(data);
  expect_refusal(of_material);
  expect_refusal(coefficient(space, u));
  expect_refusal(coefficient(continuous, field, gradients));
}

struct ByMaterial {
  double weight;

  SUMAC_FUNCTION double operator()(const Point<2>& x, int material) const {
    return x[0] + 2 * x[1] * x[1] + weight * material;
  }
};

TEST(InteriorFaceData, HasOneValueOrIsRefused) {
  auto mesh = ladder_mesh<2>("hanging_curved");
  mesh.add_material("right", [](const Point<2>& x) { return x[0] > 0.5; });
  const auto space = discontinuous_space(mesh, 2);
  const MatrixFree<Scalar> matrix_free(space);
  const InteriorFaces faces(matrix_free);
  EXPECT_THAT(faces.tabulate(on_device(ByMaterial{0})).copy_to_host(),
              ::testing::Pointwise(::testing::DoubleNear(1e-13),
                                   faces.tabulate(ByMaterial{0}).copy_to_host()));
  EXPECT_THAT(message_of<UsageError>([&] { faces.tabulate(ByMaterial{1}); }),
              HasSubstr("two values"));
  EXPECT_THAT(message_of<UsageError>([&] { faces.tabulate(on_device(ByMaterial{1})); }),
              HasSubstr("two values"));

  const auto u = matrix_free.create_vector();
  const FunctionSpace<2> continuous(mesh, 1);
  const Vector<double> field(continuous.index_map());
  for (const auto& two_valued : {coefficient(space, u), coefficient(continuous, field, gradients)})
    EXPECT_THAT(message_of<UsageError>([&] { detail::follow_field(faces.domain(), two_valued); }),
                HasSubstr("two values"));
}

/// A continuous temperature drives the transport of a discontinuous concentration, which heats.
struct HeatedTransport {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    const auto& [T, c] = u;
    return PerField{grad_u.template get<0>(), -T * c * c * Tensor<typename At::Value, 2>{1, 0}};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, const At& /*at*/) const {
    const auto& [T, c] = u;
    return PerField{T * c, NoTerm()};
  }

  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const auto along = at.normal()[0];
    const auto c = select(along > 0, u_inner.template get<1>(), u_outer.template get<1>());
    const auto T = 0.25 * u_inner.template get<0>() + 0.75 * u_outer.template get<0>();
    return PerField{NoTerm(), -along * T * c * c};
  }
};

TEST(NumericalFlux, CouplesAContinuousAndADiscontinuousField) {
  const auto mesh = ladder_mesh<2>("hanging_rotated");
  const MixedSpace<2> space(FunctionSpace<2>(mesh, 1, dirichlet({"xmin"})),
                            discontinuous_space(mesh, 1));
  const MatrixFree<Coupled> matrix_free(space);
  const auto term = physics(HeatedTransport());
  const Residual F(matrix_free, term);
  const auto u = random_vector(space.index_map(), 2, 1);
  const Operator J(matrix_free, jacobian(term, u));
  expect_jacobian(J, F, u);

  const auto r = residual_at(F, u);
  EXPECT_NEAR(component_sums(space.field(1), r.block(1))[0], 0, tolerance<double>() * r.l2_norm());
  // A copy has none of the face data that earlier loops have left in `u`.
  auto all_rows = matrix_free.create_vector();
  F.evaluate_all_rows(all_rows, to_device<double>(u.index_map(), u.copy_to_host()));
  EXPECT_LE(relative_difference(all_rows.block(1), r.block(1).copy_to_host()), tolerance<double>());

  auto direction = matrix_free.create_vector();
  direction.block(1).copy_from(random_vector(space.field(1).index_map(), 0, 1, 5));
  auto product = matrix_free.create_vector();
  J.vmult(product, direction);
  const auto field = matrix_free.field<1>();
  auto of_block = field.create_vector();
  Operator(field, diagonal_block<1>(matrix_free, jacobian(term, u)))
      .vmult(of_block, direction.block(1));
  EXPECT_LE(relative_difference(of_block, product.block(1).copy_to_host()), tolerance<double>());
}

TEST(NumericalFlux, HasNoDiagonalBlocksOnTwoDiscontinuousFields) {
  const auto field = discontinuous_space(ladder_mesh<2>("cube"), 1);
  const MixedSpace<2> space(field, field);
  const MatrixFree<MixedElement<DiscontinuousElement<2, 1>, DiscontinuousElement<2, 1>>>
      matrix_free(space);
  const auto u = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>(
                  [&] { diagonal_block<1>(matrix_free, jacobian(physics(HeatedTransport()), u)); }),
              HasSubstr("both sides of field 0"));
}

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

/// The value times coefficient 0.
struct Weighted {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& at) const {
    return at.coefficient() * u;
  }
};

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

struct NormalSlope {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U operator()(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return dot(grad_u, at.normal());
  }
};

TEST(DiscontinuousQuantities, SeeEachCellsOwnPolynomial) {
  const auto mesh = ladder_mesh<2>("hanging");
  const auto space = discontinuous_space(mesh, 2);
  const MatrixFree<Scalar> matrix_free(space);
  const auto u = random_vector(space.index_map(), 2, 1);
  const auto itself = quantity(Weighted(), 1.0);
  EXPECT_LE(relative_difference(project(space, matrix_free, itself, u), u.copy_to_host()), 1e-10);
  EXPECT_LE(relative_difference(nodal_average(space, space, itself, u), u.copy_to_host()), 1e-8);

  const double square = std::pow(l2_norm(space, u), 2);
  const auto times_u = quantity(Weighted(), coefficient(space, u));
  EXPECT_NEAR(integral(matrix_free, times_u, u), square, 1e-12);
  const Boundary boundary(matrix_free);
  const auto on_boundary = boundary.create_point_data();
  evaluate(boundary, itself, on_boundary, u);
  EXPECT_NEAR(integral(boundary, times_u, u),
              integral(boundary, quantity(Weighted(), on_boundary), u), 1e-12);

  const auto parabola = [](const Point<2>& x) { return x[0] * x[0] + 2 * x[1] * x[1]; };
  auto smooth = matrix_free.create_vector();
  interpolate(space, parabola, smooth);
  EXPECT_NEAR(integral(boundary, quantity(NormalSlope()), smooth), 6, 1e-11);
  const FunctionSpace<2> continuous(mesh, 2);
  EXPECT_LE(l2_error(continuous, nodal_average(continuous, space, itself, smooth), parabola), 1e-9);
}

}  // namespace sumac::testing::laws
