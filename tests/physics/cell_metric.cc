#include <fmt/format.h>

#include "sumac/physics/nodal_average.h"
#include "sumac/physics/quantity.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "support/simplex_meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

/// The squared error of `at.metric()` and `at.cell_size()`, for a G and an h that are known.
template <class At, class Metric, class Size>
SUMAC_FUNCTION auto metric_error(const At& at, const Metric& G, const Size& h) {
  const auto difference = h * h * (at.metric() - G);
  return dot(difference, difference) + pow(at.cell_size() / h - 1, 2);
}

/// Maps cubes of the edge 1/2, and knows their Jacobian. As a quantity and as a law's source, it
/// gives the error of the metric.
template <int dim>
struct Warp {
  double stretch = 1;
  double shear = 0;
  double taper = 0;
  double bend = 0;

  Point<dim> map(Point<dim> x) const {
    x[0] = (stretch + taper * x[1]) * x[0] + (shear + bend * x[1]) * x[1];
    if constexpr (dim == 3) x[2] *= 1 + taper * x[1];
    return x;
  }

  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    const auto x = at.point();
    auto J = diagonal_matrix<dim>(typename At::Value(1));
    J[0][0] = stretch + taper * x[1];
    J[0][1] = taper * (x[0] - (shear + bend * x[1]) * x[1]) / J[0][0] + shear + 2 * bend * x[1];
    if constexpr (dim == 3) {
      J[2][2] = 1 + taper * x[1];
      J[2][1] = taper * x[2] / J[2][2];
    }
    return metric_error(at, 4 * inverse(J * transpose(J)), pow(determinant(J), 1.0 / dim) / 2);
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    return (*this)(at);
  }
};

/// An integral finds the geometry through a buffer, as a Jacobian does. A residual and a nodal
/// average each have a way of their own.
template <class Element, class Error>
void expect_no_metric_error(const Mesh<Element::dim>& mesh, const Error& error) {
  const MatrixFree<Element> matrix_free(FunctionSpace<Element::dim>(mesh, Element::degree));
  EXPECT_LT(integral(matrix_free, quantity(error)), 1e-24);
  EXPECT_LT(load_vector(matrix_free, physics(error)).l2_norm(), 1e-24);
  const auto& space = matrix_free.space();
  EXPECT_LT(nodal_average(space, space, quantity(error), matrix_free.create_vector()).l2_norm(),
            1e-24);
}

template <int dim>
void expect_metric_of_each_cell_class() {
  for (const Warp<dim> warp : {Warp<dim>{}, {5}, {2, 0.7}, {2, 0.7, 0.4}, {2, 0.7, 0.4, 0.3}}) {
    SCOPED_TRACE(fmt::format("{} {} {} {}", warp.stretch, warp.shear, warp.taper, warp.bend));
    auto mesh = Mesh<dim>::cube();
    mesh.refine(1);
    mesh.transform([warp](const Point<dim>& x) { return warp.map(x); }, warp.bend > 0 ? 2 : 1);
    expect_no_metric_error<Element<dim, 2>>(mesh, warp);
  }
}

TEST(CellMetric, FollowsTheJacobianOnQuadrilaterals) { expect_metric_of_each_cell_class<2>(); }

TEST(CellMetric, FollowsTheJacobianOnHexahedra) { expect_metric_of_each_cell_class<3>(); }

/// The simplices of a cube with the edge 1/2 differ in shape, but not in volume. Each has edges
/// along all axes, so G has 4 on its diagonal.
struct SimplexOfACube {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    constexpr int dim = At::dim;
    const auto h = at.cell_size();
    const auto G = at.metric();
    const auto volume = dim == 2 ? sqrt(3.0) / 4 * h * h : sqrt(2.0) / 12 * h * h * h;
    auto error =
        pow(volume * (dim == 2 ? 8 : 48) - 1, 2) + pow(determinant(G) * pow(h, 2 * dim) - 1, 2);
    for (int d = 0; d < dim; ++d) error += pow(G[d][d] / 4 - 1, 2);
    return error;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    return (*this)(at);
  }
};

TEST(CellMetric, IgnoresTheOrderOfTheVerticesOfSimplices) {
  expect_no_metric_error<SimplexElement<2, 1>>(simplex_box<2>(2), SimplexOfACube{});
  expect_no_metric_error<SimplexElement<3, 1>>(simplex_box<3>(2), SimplexOfACube{});
}

/// Stokes flow under a body force, with the pressure as the last component. Its equation gains
/// -h^2/4 times the Laplacian, where h is `fixed_size` if that is set.
struct StabilizedStokes {
  double fixed_size = 0;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    const auto h = fixed_size > 0 ? fixed_size : at.cell_size();
    Gradient result = grad_u;
    for (int d = 0; d < 2; ++d) result[d][d] -= u[2];
    result[2] = h * h / 4 * grad_u[2];
    return result;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return U{at.point()[1], 0, -grad_u[0][0] - grad_u[1][1]};
  }
};

int stokes_iterations(int refinements, bool fixes_size) {
  auto mesh = Mesh<2>::cube();
  mesh.refine(refinements);
  const FunctionSpace<2> space(mesh, 1, 3, dirichlet_except({"xmax"}, {0, 1}));
  const MatrixFree<Element<2, 1, 3>> matrix_free(space);
  MultigridOptions options;
  options.max_direct_dofs = 100;
  const StabilizedStokes law{fixes_size ? 1.0 / (1 << refinements) : 0};
  NonlinearProblem problem(options, matrix_free, physics(law));

  GMRES gmres({/*relative_tolerance=*/1e-8, /*absolute_tolerance=*/0, /*max_iterations=*/100});
  auto step = matrix_free.create_vector();
  auto residual = matrix_free.create_vector();
  problem.residual(residual, step);
  problem.linearize(step);
  return gmres.solve(problem.jacobian(), step, residual, problem.preconditioner()).iterations;
}

TEST(CellMetric, IsThatOfEachLevelOfMultigrid) {
  EXPECT_LE(stokes_iterations(4, false), 25);
  EXPECT_LE(stokes_iterations(5, false), 30);
  EXPECT_GE(stokes_iterations(5, true), 60);
}

}  // namespace
}  // namespace sumac::testing
