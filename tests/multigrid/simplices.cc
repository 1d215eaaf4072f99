#include "multigrid/solve.h"
#include "multigrid/stretching.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/operators/helmholtz.h"
#include "support/kernels.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

using ::testing::ElementsAre;
using CubicTriangles = MatrixFree<SimplexElement<2, 3>>;
using ElasticTetrahedra = MatrixFree<SimplexElement<3, 2, 3>>;

template <int degree, int dim>
int poisson_iterations(const Mesh<dim>& mesh, const MultigridOptions& options = deep(),
                       const Dirichlet& walls = dirichlet_everywhere()) {
  return iterations(options, MatrixFree<SimplexElement<dim, degree>>({mesh, degree, walls}),
                    laplace());
}

template <int dim>
Mesh<dim> scaled(Mesh<dim> mesh, const Point<dim>& factors) {
  mesh.transform([factors](Point<dim> x) {
    for (int d = 0; d < dim; ++d) x[d] *= factors[d];
    return x;
  });
  return mesh;
}

TEST(SimplexMultigrid, HalvesTheDegreeAndThenUndoesTheRefinements) {
  const MatrixFree<SimplexElement<3, 4>> matrix_free(
      {refined(simplex_box<3>(1), 2), 4, dirichlet_everywhere()});
  EXPECT_THAT(Multigrid(deep(), matrix_free, laplace()).level_sizes(),
              ElementsAre(17 * 17 * 17, 9 * 9 * 9, 5 * 5 * 5, 3 * 3 * 3));
}

TEST(SimplexMultigrid, IterationsStayFlatUnderRefinementAndDegree) {
  for (const int n : {0, 2, 5})
    EXPECT_LE(poisson_iterations<3>(refined(simplex_box<2>(1), n)), 11) << n;
  for (int n = 0; n <= 2; ++n) {
    EXPECT_LE(poisson_iterations<1>(refined(simplex_box<3>(2), n + 1)), 9) << n;
    EXPECT_LE(poisson_iterations<2>(refined(simplex_box<3>(2), n)), 9) << n;
    EXPECT_LE(poisson_iterations<4>(refined(simplex_box<3>(1), n)), 11) << n;
  }
}

TEST(SimplexMultigrid, AlgebraicIterationsStayFlat) {
  for (const int n : {6, 16})
    EXPECT_LE(poisson_iterations<2>(simplex_box<3>(n), algebraic(), dirichlet({"xmin"})), 12) << n;
}

TEST(SimplexMultigrid, AlgebraicLevelsTakeAStiffInclusion) {
  auto mesh = simplex_box<2>(150);
  // On equal cells, the entries of the matrix would round without error.
  mesh.transform(
      [](const Point<2>& x) {
        return x + 1e-3 * Point<2>{std::sin(900 * x[1]), std::sin(700 * x[0])};
      },
      1);
  const MatrixFree<SimplexElement<2, 1>> matrix_free({mesh, 1, dirichlet({"xmin"})});
  const auto disk = [](const Point<2>& x) {
    return norm(x - Point<2>{0.5, 0.5}) < 0.3 ? 1e7 : 1.0;
  };
  const auto form = laplace(coefficient(disk));
  auto b = matrix_free.create_vector();
  auto u = matrix_free.create_vector();
  b.fill(1);
  matrix_free.zero_constrained(b);
  const auto result =
      CG({1e-8, 0, 40}).solve(Operator(matrix_free, form), u, b, Multigrid(matrix_free, form));
  EXPECT_TRUE(result.converged()) << result.message();
}

TEST(SimplexMultigrid, SolvesOnCurvedCellsInAnyUnits) {
  for (const double unit : {1.0, 1e-14, 1e14}) {
    auto mesh = refined(simplex_box<3>(1), 2);
    mesh.transform(
        [unit](const Point<3>& x) {
          return unit * Point<3>{(1 + x[0]) * std::cos(x[1]), (1 + x[0]) * std::sin(x[1]), x[2]};
        },
        2);
    EXPECT_LE(poisson_iterations<2>(mesh), 9) << unit;
    EXPECT_LE(poisson_iterations<2>(mesh, algebraic()), 12) << unit;
  }
}

TEST(SimplexMultigrid, SolvesOnATorusWithItsNullSpace) {
  auto mesh = simplex_box<2>(9);
  mesh.make_periodic("xmin", "xmax");
  mesh.make_periodic("ymin", "ymax");
  const FunctionSpace<2> space(refined(mesh, 1), 3);
  for (const auto& options : {MultigridOptions(), algebraic()}) {
    std::vector<Vector<double>> constants;
    constants.emplace_back(space.index_map()).fill(1);
    EXPECT_LE(singular_iterations(options, CubicTriangles(space), laplace(), std::move(constants)),
              11);
  }
}

TEST(SimplexMultigrid, CoefficientsAndBoundaryTermsReachEveryLevel) {
  const CubicTriangles matrix_free({refined(simplex_box<2>(3), 3), 3});
  const auto& space = matrix_free.space();
  const auto w = at_nodes<double>(space, [](const Point<2>& x, int) { return 30 * (1.1 - x[0]); });
  const auto robin = boundary_term({"xmax"}, RobinKernel{},
                                   coefficient([](const Point<2>& x) { return 50 + x[1]; }));
  for (const double inside : {1e-4, 1e4}) {
    const auto cells = cell_term(Transport{0}, inclusion(matrix_free, inside), w);
    EXPECT_LE(iterations(space, Operator(matrix_free, cells, robin),
                         Multigrid(deep(), matrix_free, cells, robin), CG<double>(), 1e-6),
              9)
        << inside;
  }
}

TEST(SimplexMultigrid, SolvesElasticity) {
  for (const auto& mesh : {refined(simplex_box<3>(1), 3), simplex_box<3>(8)})
    EXPECT_LE(
        iterations(deep(), ElasticTetrahedra({mesh, 2, 3, dirichlet({"xmin"})}), Elasticity{}), 17);
}

TEST(SimplexMultigrid, LetsAThinPlateBend) {
  // The first plate has a coarser level of quadratic cells, and the second one has none.
  for (const auto& mesh : {scaled(refined(simplex_box<3>(3), 1), {10, 10, 1}),
                           scaled(simplex_box<3>(6), {50, 50, 1})}) {
    const FunctionSpace<3> plate(mesh, 2, 3, dirichlet({"xmin"}));
    const ElasticTetrahedra matrix_free(plate);
    EXPECT_LE(iterations(plate, Operator(matrix_free, Elasticity{}),
                         Multigrid(matrix_free, Elasticity{}), CG<double>(), 1e-6),
              25);
  }
}

TEST(SimplexMultigrid, TakesFewIterationsAtAnyAspectRatio) {
  for (const double aspect : {10.0, 1000.0}) {
    SCOPED_TRACE(aspect);
    EXPECT_LE(poisson_iterations<3>(scaled(refined(simplex_box<2>(1), 5), {aspect, 1})), 10);
    for (const Point<3>& corner : {Point<3>{aspect, aspect, 1}, Point<3>{aspect, 1, 1}})
      EXPECT_LE(poisson_iterations<2>(scaled(simplex_box<3>(8), corner), {}, dirichlet({"xmin"})),
                11);
  }
}

TEST(SimplexMultigrid, SolvesInACurvedBoundaryLayer) {
  auto mesh = simplex_box<2>(40);
  mesh.transform([](const Point<2>& x) {
    const double radius = 1 + std::expm1(9 * x[1]) / std::expm1(9);
    return Point<2>{radius * std::sin(2 * x[0]), radius * std::cos(2 * x[0])};
  });
  EXPECT_LE(poisson_iterations<3>(mesh, {}), 14);
}

TEST(SimplexMultigrid, LeavesALoneShortEdgeToThePointSmoother) {
  auto mesh = simplex_box<3>(12);
  mesh.transform([](Point<3> x) {
    if (norm(x - Point<3>{0.5, 0, 0}) < 1e-6) x[0] += 0.999 / 12;
    return x;
  });
  const detail::Stretching shapes(*mesh.arrays(), MPI_COMM_WORLD);
  EXPECT_FALSE(shapes.has_stretched_cells);
  EXPECT_FALSE(shapes.has_flat_cells);
  EXPECT_LE(poisson_iterations<2>(mesh, {}), 15);
}

TEST(SimplexDirectSolver, InvertsAnOperatorThatIsNotSymmetric) {
  auto periodic = simplex_box<2>(4);
  periodic.make_periodic("xmin", "xmax");
  for (const auto& mesh : {simplex_box<2>(1), periodic}) {
    const CubicTriangles matrix_free({mesh, 3, dirichlet({"ymin"})});
    const auto w = noise<double>(matrix_free.space(), 3);
    const Operator A(matrix_free, cell_term(Transport{30}, inclusion(matrix_free, 10), w));
    const auto exact = zero_where_constrained(matrix_free.space(), w.clone());
    auto b = matrix_free.create_vector();
    auto x = matrix_free.create_vector();
    A.vmult(b, exact);
    DirectSolver(A).vmult(x, b);
    x.add(-1, exact);
    EXPECT_LT(x.max_norm(), 1e-10);
  }
}

}  // namespace
}  // namespace sumac::testing
