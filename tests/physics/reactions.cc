#include "sumac/sumac.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

struct Stretch {
  SUMAC_FUNCTION Point<2> operator()(const Point<2>& /*x*/, double time) const {
    return {0.1 * time, 7};
  }
};

Mesh<2> plate_with_hanging_nodes() {
  auto mesh = Mesh<2>::box({0, 0}, {2, 3}, {2, 2});
  mesh.refine_where([](const Point<2>& center) { return center[0] > 1 && center[1] < 1; });
  return mesh;
}

TEST(Reactions, ABarThatIsPulledResistsWithItsStiffness) {
  const FunctionSpace<2> space(plate_with_hanging_nodes(), 1, 2,
                               dirichlet({"xmin", "xmax"}, {0}) + dirichlet({"ymin"}, {1}));
  const MatrixFree<Element<2, 1, 2>> matrix_free(space);
  auto u = matrix_free.create_vector();
  DirichletData pull;
  pull.add(space, {"xmax"}, Stretch{}, {0});
  pull.add(space, {"ymin"}, Point<2>{9, 0.5}, {1});
  pull.apply(2, u);
  EXPECT_THROW(pull.add(space, {"xmax"}, Stretch{}, {2}), UsageError);

  NonlinearProblem problem(WithoutPreconditioner(), matrix_free, elasticity(lame(5, 0)));
  CG cg({1e-13});
  Newton(cg, {1e-12}).solve(problem, u).require_success();
  EXPECT_NEAR(u.max_norm(), 0.5, 1e-10);
  // The modulus, times the strain, times the height.
  EXPECT_NEAR(problem.reaction({"xmax"}, u)[0], 5 * 0.1 * 3, 1e-10);
  EXPECT_NEAR(problem.reaction({"xmin"}, u)[0], -5 * 0.1 * 3, 1e-10);
  EXPECT_NEAR(problem.reaction({"ymin"}, u)[1], 0, 1e-10);
  EXPECT_NEAR(problem.reaction(BoundaryGroups().except({"xmin", "ymin", "ymax"}), u)[0], 1.5,
              1e-10);
}

TEST(Reactions, WallsCarryOffWhatAListOfLoadsBringsIn) {
  const FunctionSpace<2> space(plate_with_hanging_nodes(), 1, dirichlet({"xmin"}));
  const MatrixFree<Element<2, 1>> matrix_free(space);
  const std::vector inflows{neumann({"xmax"}, 2.0),
                            neumann(BoundaryGroups().except({"xmin", "xmax"}), 0.25)};
  NonlinearProblem problem(WithJacobi(), matrix_free, laplace(), load(0.5), inflows);
  auto u = matrix_free.create_vector();
  CG cg({1e-13});
  Newton(cg, {1e-12}).solve(problem, u).require_success();
  EXPECT_NEAR(problem.reaction({"xmin"}, u)[0], -(0.5 * 6 + 2 * 3 + 0.25 * 4), 1e-10);
  EXPECT_THROW(problem.reaction({"xmax"}, u), UsageError);

  auto r = matrix_free.create_vector();
  Residual(matrix_free, inflows).evaluate_all_rows(r, u);
  EXPECT_NEAR(component_sums(space, r)[0], -7, 1e-13);
}

struct Square {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& /*at*/) const {
    return u * u;
  }
};

TEST(Reactions, ALinearWallHasItsMatrixWithoutAState) {
  const FunctionSpace<2> space(plate_with_hanging_nodes(), 1);
  const MatrixFree<Element<2, 1>> matrix_free(space);
  auto u = matrix_free.create_vector();
  auto product = matrix_free.create_vector();
  interpolate(
      space, [](const Point<2>& x) { return x[1]; }, u);
  Operator(matrix_free, jacobian(robin({"xmax"}, 2.0, 5.0))).vmult_plain(product, u);
  EXPECT_NEAR(product.dot(u), 2 * 9, 1e-12);
  EXPECT_NEAR(integral(Boundary(matrix_free, {"xmax"}), quantity(Square{}), u), 9, 1e-12);
}

TEST(Reactions, FollowAVariableInAStockForm) {
  const FunctionSpace<2> space(plate_with_hanging_nodes(), 1, dirichlet({"xmin", "xmax"}));
  const MatrixFree<Element<2, 1>> matrix_free(space);
  auto u = matrix_free.create_vector();
  interpolate(
      space, [](const Point<2>& x) { return x[0]; }, u);
  double k = 1;
  const NonlinearProblem problem(WithJacobi(), matrix_free, laplace(std::cref(k)));
  k = 4;
  EXPECT_NEAR(problem.reaction({"xmax"}, u)[0], 4 * 3, 1e-12);
}

}  // namespace
}  // namespace sumac::testing
