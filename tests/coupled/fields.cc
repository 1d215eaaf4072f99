// The functions that take a space and a vector, on mixed spaces and on blocks.

#include "coupled/polynomials.h"
#include "sumac/fields/adaptivity.h"
#include "sumac/fields/component_sums.h"
#include "sumac/fields/dirichlet_data.h"
#include "sumac/fields/point_evaluator.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/nodal_average.h"
#include "sumac/problems/projection.h"
#include "sumac/solvers/lobpcg.h"

namespace sumac::testing {
namespace {

TEST(MixedFields, HaveTheirComponentsInARowAtPoints) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  const auto u = polynomial_flow(space);
  std::vector<Point<2>> points{{0.55, 0.3}, {0.2, 0.52}, {3, 0}};
  if (mpi::rank(MPI_COMM_WORLD) == 1) points.clear();
  const PointEvaluator<2> evaluator(space.mesh(), points);
  const PointValues<2> at = evaluator.evaluate(space, u);
  EXPECT_THROW(evaluator.evaluate(space, u.block(0)), UsageError);
  if (points.empty()) return;
  for (std::size_t i = 0; i < 2; ++i) {
    for (int c = 0; c < 2; ++c)
      EXPECT_NEAR(at.value(i, c), quadratic_velocity(points[i])[c], 1e-14);
    EXPECT_NEAR(at.value(i, 2), linear_pressure(points[i]), 1e-14);
    EXPECT_NEAR(at.gradient(i, 1)[0], 2 * points[i][0], 1e-13);
    EXPECT_NEAR(at.gradient(i, 2)[1], -4, 1e-13);
  }
  EXPECT_TRUE(std::isnan(at.value(2, 2)));
}

TEST(MixedFields, TakeDirichletDataByTheirNumber) {
  const FunctionSpace<2> field(ladder_mesh<2>("hanging"), 2, dirichlet({"xmin"}));
  const MixedSpace space(field, field);
  Vector<double> expected(field.index_map());
  set_dirichlet_values(field, {}, constant(5.0), expected);
  DirichletData data;
  data.add(space, 1, {"xmin"}, 5.0);
  Vector<double> u(space.index_map());
  data.apply(0, u);
  EXPECT_EQ(u.block(0).max_norm(), 0);
  EXPECT_EQ(u.block(1).copy_to_host(), expected.copy_to_host());

  EXPECT_THROW(data.apply(0, u.block(1)), UsageError);
  EXPECT_THROW(data.add(space, 2, {}, 1.0), UsageError);
  data.add(field, {}, 1.0);
  EXPECT_THAT(message_of<UsageError>([&] { data.apply(0, u); }),
              ::testing::HasSubstr("add(mixed_space, field"));
}

struct SlopeInY {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& /*u*/, const Gradient& grad, const At& /*at*/) const {
    return grad[1];
  }
};

// The pressure has no room for ghosts or constraints behind its entries, as its clone has.
TEST(MixedFields, GiveWhatAVectorOfTheirOwnGives) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging_curved"));
  const auto u = to_device<double>(space.index_map(), noise(*space.index_map()));
  const FunctionSpace<2>& field = space.field(1);
  const auto alone = u.block(1).clone();
  EXPECT_EQ(kelly_indicator(field, u.block(1)), kelly_indicator(field, alone));
  EXPECT_EQ(component_sums(field, u.block(1)), component_sums(field, alone));
  EXPECT_DOUBLE_EQ(h1_seminorm(field, u.block(1)), h1_seminorm(field, alone));
  const auto average = [&](const Vector<double>& p) {
    return nodal_average(field, field, quantity(SlopeInY()), p);
  };
  EXPECT_LE(relative_difference(average(u.block(1)), average(alone).copy_to_host()), 1e-14);
}

struct Divergence {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad, const At& /*at*/) const {
    return trace(grad.template get<0>()) + u.template get<1>();
  }
};

TEST(MixedFields, ProjectAQuantityOfThemAll) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  const MatrixFree<TaylorHood<2>> matrix_free(space);
  auto u = polynomial_flow(space);
  u.block(1) = project(space.field(1), matrix_free, quantity(Divergence()), u);
  const auto exact = [](const Point<2>& x) { return x[1] - 3 + linear_pressure(x); };
  EXPECT_LE(l2_error(space.field(1), u.block(1), exact), 1e-10);
}

TEST(MixedFields, HaveTheEigenvaluesOfAllBlocks) {
  const auto mesh = ladder_mesh<2>("hanging");
  const MatrixFree<MixedElement<Element<2, 1>, Element<2, 1>>> matrix_free(
      {FunctionSpace<2>(mesh, 1), FunctionSpace<2>(mesh, 1)});
  const Operator K(matrix_free, on_field<0>(helmholtz(1.0, 3.0)), on_field<1>(helmholtz(1.0, 2.0)));
  const Operator M(matrix_free, on_field<0>(mass()), on_field<1>(mass()));
  const EigenResult result = LOBPCG({1e-8}).solve(K, M, K.index_map(), 2);
  result.require_success();
  EXPECT_NEAR(result.eigenvalues[0], 2, 1e-10);
  EXPECT_NEAR(result.eigenvalues[1], 3, 1e-10);
  EXPECT_NEAR(l2_norm(matrix_free.space().field(1), result.modes[0].block(1)), 1, 1e-8);
}

TEST(MixedFields, KeepTheirGhostsApartOnARankThatOwnsNothing) {
  const bool is_root = mpi::rank(MPI_COMM_WORLD) == 0;
  const auto block = std::make_shared<const IndexMap>(MPI_COMM_WORLD, is_root ? 1 : 0,
                                                      std::vector<GlobalIndex>(is_root ? 0 : 1));
  Vector<double> u(std::make_shared<const IndexMap>(std::vector{block, block}));
  for (int i = 0; i < 2; ++i) u.block(i).fill(1 + i);
  u.update_ghost_values();
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(detail::download(u.block(i).with_halo().storage())[0], 1 + i);
}

TEST(MixedFields, RefuseAMeshWithOtherMaterialsOrOtherPeriodicSides) {
  auto mesh = ladder_mesh<2>("cube");
  const FunctionSpace<2> before(mesh, 1);
  mesh.add_material("left", [](const Point<2>& x) { return x[0] < 0.5; });
  EXPECT_THROW(MixedSpace(before, FunctionSpace<2>(mesh, 1)), UsageError);
  const auto periodic = [](bool in_x) {
    return FunctionSpace<2>(Mesh<2>::box({0, 0}, {1, 1}, {3, 3}, {in_x, !in_x}), 1);
  };
  EXPECT_THROW(MixedSpace(periodic(true), periodic(false)), UsageError);
}

}  // namespace
}  // namespace sumac::testing
