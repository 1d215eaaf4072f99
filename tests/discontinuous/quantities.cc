#include "discontinuous/law_checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/physics/nodal_average.h"
#include "sumac/physics/quantity.h"
#include "sumac/problems/projection.h"

namespace sumac::testing::laws {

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
