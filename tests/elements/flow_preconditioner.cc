#include "coupled/flow_iterations.h"
#include "sumac/fields/interpolate.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// Stokes flow, and then a time step of a flow along the axis x, at each degree that is built.
template <int dim>
void expect_few_flow_iterations(const Mesh<dim>& mesh, int max_degree, int bound) {
  for (const int degree : built_degrees()) {
    if (degree < 2 || degree > max_degree) continue;
    SCOPED_TRACE(degree);
    const MatrixFree<MixedElement<AnyElement<dim, dim>, AnyElement<dim>>> matrix_free(
        flow_space(mesh, dirichlet_except({"xmax"}), degree));
    EXPECT_LE(flow_iterations(matrix_free, stokes(1.0, ViscousStress::laplace)), bound);

    auto u = matrix_free.create_vector();
    interpolate(
        matrix_free.space().field(0),
        [](const Point<dim>& x) { return Point<dim>{4 * x[1] * (1 - x[1])}; }, u.block(0));
    // The second density takes the levels beyond the range of float.
    for (const double density : {1.0, 1e40}) {
      const auto step = detail::add_mass(navier_stokes(0.02 * density, density), 10.0, density);
      EXPECT_LE(flow_iterations(matrix_free, jacobian(step, u)), bound);
    }
  }
}

TEST(AnyFlowPreconditioner, TakesFewIterationsOnHypercubes) {
  auto square = Mesh<2>::cube();
  square.refine(3);
  expect_few_flow_iterations(square, 4, 28);
  auto cube = Mesh<3>::cube();
  cube.refine(2);
  expect_few_flow_iterations(cube, 3, 38);
}

TEST(AnyFlowPreconditioner, TakesFewIterationsOnSimplices) {
  expect_few_flow_iterations(simplex_box<2>(6), 4, 36);
  expect_few_flow_iterations(simplex_box<3>(3), 3, 60);
}

}  // namespace
}  // namespace sumac::testing
