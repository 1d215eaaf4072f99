#include "discontinuous/law_checks.h"
#include "sumac/fields/component_sums.h"
#include "sumac/physics/diagonal_block.h"

namespace sumac::testing::laws {

using Coupled = MixedElement<Element<2, 1>, DiscontinuousElement<2, 1>>;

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

}  // namespace sumac::testing::laws
