#include "multigrid/solve.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::testing {
namespace {

using LinearCubes = MatrixFree<Element<3, 1>>;

// The kink of this function lies on the inner faces that are held, so it is the exact solution.
TEST(MultigridOnGroups, SolvesWithValuesOnInnerFaces) {
  auto mesh = refined(Mesh<3>::cube(), 3);
  mesh.add_node_group("sheet", [](const Point<3>& x) { return std::abs(x[0] - 0.375) < 1e-9; });
  mesh.refine_where([](const Point<3>& x) { return x[0] > 0.375 && x[1] < 0.3; });
  const FunctionSpace<3> space(mesh, 1, dirichlet({"xmin", "xmax", "sheet"}));
  const LinearCubes matrix_free(space);
  const Operator A(matrix_free, laplace());
  Vector<double> u(space.index_map());
  Vector<double> b(space.index_map());
  Vector<double> change(space.index_map());
  set_dirichlet_values(
      space, {"sheet"}, [](const Point<3>&) { return 1.0; }, u);
  A.vmult_plain(b, u);
  CG<double> cg;
  cg.rule.relative_tolerance = 1e-12;
  cg.solve(A, change, b, Multigrid(deep(), matrix_free, laplace())).require_success();
  u.add(-1, change);
  const auto tent = [](const Point<3>& x) { return std::min(x[0] / 0.375, (1 - x[0]) / 0.625); };
  EXPECT_LT(l2_error(space, u, tent), 1e-10);
  EXPECT_THAT(message_of<InputError>([&] { Boundary(matrix_free, {"sheet"}); }),
              ::testing::HasSubstr("Dirichlet conditions only"));
}

TEST(MultigridOnGroups, OnePinnedVertexKeepsIterationsFlat) {
  for (const double place : {0.0, 0.375})
    for (const int level : {3, 5}) {
      auto mesh = refined(Mesh<3>::cube(), level);
      mesh.add_node_group("pin", [&](const Point<3>& x) {
        return norm(x - Point<3>{place, place, place}) < 1e-9;
      });
      EXPECT_LE(iterations(deep(), LinearCubes({mesh, 1, dirichlet({"pin"})}), laplace()), 10)
          << place << " " << level;
    }
}

TEST(MultigridOnGroups, GoesOnAlgebraicallyWhereAMaterialNeedsItsCells) {
  auto mesh = refined(Mesh<3>::cube(), 4);
  mesh.add_material("ball", [](const Point<3>& x) { return norm(x) < 0.6; });
  const int ball = mesh.material_tag("ball");
  const LinearCubes matrix_free({mesh, 1, dirichlet({"xmax"})});
  const auto k =
      matrix_free.tabulate([&](const Point<3>&, int tag) { return tag == ball ? 1e4 : 1.0; });
  EXPECT_LE(iterations(algebraic(), matrix_free, laplace(k)), 10);
}

}  // namespace
}  // namespace sumac::testing
