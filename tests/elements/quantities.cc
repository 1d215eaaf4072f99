#include "sumac/fields/adaptivity.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/problems/projection.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

struct SlopeAlongX {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return grad_u[0] + at.point()[1];
  }
};

TEST(AnyElement, EvaluatesAndCarriesQuantities) {
  MatrixFree<AnyElement<2>> any(
      FunctionSpace<2>(Mesh<2>::box({0, 0}, {2, 1}, {3, 3}), SUMAC_TEST_DEGREE));
  auto u = any.create_vector();
  interpolate(
      any.space(), [](const Point<2>& x) { return x[0] * x[1]; }, u);
  const auto slope = quantity(SlopeAlongX{});
  EXPECT_NEAR(integral(any, slope, u), 2, 1e-13);
  EXPECT_NEAR(integral(Boundary(any, {"ymax"}), slope, u), 4, 1e-13);
  EXPECT_LT(l2_error(any.space(), project(any.space(), any, slope, u),
                     [](const Point<2>& x) { return 2 * x[1]; }),
            1e-10);

  auto data = any.create_point_data();
  evaluate(any, slope, data, u);
  const double largest = data.max();
  any = adapt(any, std::vector<Mark>(any.space().mesh().n_local_cells(), Mark::refine), data);
  EXPECT_EQ(data.max(), largest);
}

}  // namespace
}  // namespace sumac::testing
