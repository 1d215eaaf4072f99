#include "multigrid/solve.h"
#include "multigrid/stretching.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::testing {
namespace {

template <int dim>
int poisson_iterations(const Mesh<dim>& mesh, const Dirichlet& walls = dirichlet_everywhere()) {
  return iterations(MultigridOptions(), MatrixFree<Element<dim, 2>>({mesh, 2, walls}), laplace());
}

TEST(StretchedCells, AreNotFoundInOrdinaryMeshes) {
  for (const auto& mesh : {Mesh<3>::read(data_file("bracket.msh")), Mesh<3>::ball(),
                           Mesh<3>::box({0, 0, 0}, {1, 2, 4}, {2, 2, 2})}) {
    const detail::Stretching shapes(*mesh.arrays(), MPI_COMM_WORLD);
    EXPECT_FALSE(shapes.has_stretched_cells);
    EXPECT_FALSE(shapes.has_flat_cells);
  }
}

TEST(StretchedCells, TakeFewIterationsAtAnyAspectRatio) {
  for (const double aspect : {10.0, 100.0, 1000.0}) {
    SCOPED_TRACE(aspect);
    EXPECT_LE(poisson_iterations(refined(Mesh<2>::box({0, 0}, {aspect, 1}, {1, 1}), 6)), 12);
    const Point<3> plate{aspect, aspect, 1};
    const Point<3> rod{aspect, 1, 1};
    for (const Point<3>& corner : {plate, rod})
      EXPECT_LE(poisson_iterations(refined(Mesh<3>::box({0, 0, 0}, corner, {1, 1, 1}), 4),
                                   dirichlet({"xmin"})),
                14);
  }
}

TEST(StretchedCells, MayLieInACurvedBoundaryLayer) {
  auto mesh = refined(Mesh<2>::box({0, 0}, {1, 1}, {2, 2}), 5);
  mesh.transform(
      [](const Point<2>& x) {
        const double radius = 1 + std::expm1(9 * x[1]) / std::expm1(9);
        return Point<2>{radius * std::sin(2 * x[0]), radius * std::cos(2 * x[0])};
      },
      2);
  EXPECT_LE(poisson_iterations(mesh), 16);
}

TEST(StretchedCells, MayBePeriodicAndHaveHangingNodes) {
  auto mesh = refined(Mesh<2>::box({0, 0}, {100, 1}, {2, 2}, {false, true}), 4);
  EXPECT_LE(poisson_iterations(mesh), 12);
  mesh.refine_where([](const Point<2>& x) { return x[0] < 30; });
  EXPECT_LE(poisson_iterations(mesh), 30);
  mesh.refine_where([](const Point<2>& x) { return x[0] < 20 && x[1] < 0.4; });
  EXPECT_LE(poisson_iterations(mesh), 45);
}

TEST(StretchedCells, LetAThinStripBend) {
  const FunctionSpace<2> strip(refined(Mesh<2>::box({0, 0}, {100, 1}, {8, 1}), 3), 2, 2,
                               dirichlet({"xmin"}));
  const MatrixFree<Element<2, 2, 2>> matrix_free(strip);
  MultigridOptions options;
  options.max_direct_dofs = 500;
  EXPECT_LE(iterations(strip, Operator(matrix_free, Elasticity{}),
                       Multigrid(options, matrix_free, Elasticity{}), CG<double>(), 1e-6),
            30);
}

TEST(StretchedCells, KeepTheCycleSymmetric) {
  const MatrixFree<Element<2, 2>> matrix_free(
      {refined(Mesh<2>::box({0, 0}, {20, 1}, {1, 1}), 4), 2, dirichlet_everywhere()});
  const Multigrid mg(deep(), matrix_free, laplace());
  const auto u = noise<double>(matrix_free.space(), 1);
  const auto v = noise<double>(matrix_free.space(), 9);
  auto Mu = matrix_free.create_vector();
  auto Mv = matrix_free.create_vector();
  mg.vmult(Mu, u);
  mg.vmult(Mv, v);
  EXPECT_NEAR(v.dot(Mu), u.dot(Mv), 1e-4 * u.dot(Mu));
}

}  // namespace
}  // namespace sumac::testing
