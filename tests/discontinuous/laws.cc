// The residual and the Jacobian of a numerical flux on one field.

#include "discontinuous/law_checks.h"
#include "sumac/fields/component_sums.h"
#include "sumac/fields/interpolate.h"

namespace sumac::testing::laws {

using Pair = DiscontinuousElement<2, 1, 2>;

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

/// A flux out of the cell with the higher material, at a rate that depends on both cells' sizes.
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

}  // namespace sumac::testing::laws
