#include "coupled/spaces.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/fields/point_evaluator.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

TEST(BlockVector, SharesItsEntriesWithItsBlocks) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging"));
  Vector<double> u(space.index_map());
  ASSERT_EQ(u.n_blocks(), 2);
  EXPECT_EQ(u.size(), space.field(0).n_dofs() + space.field(1).n_dofs());
  u.block(0).fill(2);
  u.block(1).fill(3);
  EXPECT_DOUBLE_EQ(u.dot(u), 4.0 * u.block(0).size() + 9.0 * u.block(1).size());
  const auto entries = u.copy_to_host();
  for (std::size_t i = 0; i < u.block(1).index_map()->n_owned(); ++i)
    EXPECT_EQ(entries[space.index_map()->block_start(1) + i], 3);
}

TEST(BlockVector, KeepsItsBlocksThroughSwapsAndMoves) {
  const auto space = taylor_hood_space(ladder_mesh<2>("cube"));
  Vector<double> u(space.index_map());
  const Vector<double>& pressure = u.block(1);
  Vector<double> other(space.index_map());
  other.fill(5);
  u.swap(other);
  EXPECT_EQ(pressure.max_norm(), 5);
  u = other.clone();
  EXPECT_EQ(pressure.max_norm(), 0);
  other.fill(6);
  std::swap(u, other);
  EXPECT_EQ(pressure.max_norm(), 6);
  other = std::move(u);
  EXPECT_THAT(message_of<UsageError>([&] { pressure.max_norm(); }), HasSubstr("no layout"));
  u = Vector<double>(space.index_map());
  EXPECT_EQ(&pressure, &u.block(1));

  Vector<double> alone(space.field(1).index_map());
  alone.fill(7);
  u.block(1).swap(alone);
  EXPECT_EQ(u.max_norm(), 7);
  alone = std::move(u.block(1));
  alone.fill(9);
  EXPECT_EQ(u.max_norm(), 7);
  u.block(1) = std::move(alone);
  EXPECT_EQ(u.max_norm(), 9);
}

// With hanging nodes or on several ranks, the pressure has no room behind its owned entries.
TEST(BlockVector, EachBlockIsAVectorOfItsField) {
  const auto mesh = ladder_mesh<2>("hanging");
  const auto space = taylor_hood_space(mesh);
  const auto& field = space.field(1);
  Vector<double> u(space.index_map());
  Vector<double> product(space.index_map());
  product.fill(4);
  const auto plane = [](const Point<2>& x) { return 1 + x[0] - 2 * x[1]; };
  interpolate(field, plane, u.block(1));
  EXPECT_LE(l2_error(field, u.block(1), plane), 1e-14);
  EXPECT_NEAR(PointEvaluator<2>(mesh, {{0.3, 0.6}}).evaluate(field, u.block(1)).value(0), 0.1,
              1e-14);

  const MatrixFree<Element<2, 1>> matrix_free(field);
  const Operator A(matrix_free, helmholtz(1.0, 2.0));
  auto expected = matrix_free.create_vector();
  A.vmult(expected, u.block(1).clone());
  A.vmult(product.block(1), u.block(1));
  matrix_free.distribute_constraints(expected);
  matrix_free.distribute_constraints(product.block(1));
  EXPECT_LE(relative_difference(product.block(1), expected.copy_to_host()), 1e-14);
  EXPECT_EQ(product.block(0).dot(product.block(0)), 16.0 * product.block(0).size());
  EXPECT_EQ(u.block(0).max_norm(), 0);
}

TEST(MixedSpace, RefusesOtherMeshesAndVectorsOfTheWrongSpace) {
  const auto space = taylor_hood_space(ladder_mesh<2>("cube"));
  const FunctionSpace<2> elsewhere(ladder_mesh<2>("sheared"), 1);
  EXPECT_THAT(message_of<UsageError>([&] { MixedSpace(space.field(0), elsewhere); }),
              HasSubstr("Field 1 of the MixedSpace is on another mesh"));
  Vector<double> u(space.index_map());
  EXPECT_THAT(message_of<UsageError>([&] { l2_norm(space.field(0), u); }), HasSubstr("block(i)"));
  EXPECT_THAT(message_of<UsageError>([&] { u.add(1, u.block(0)); }), HasSubstr("only one field"));
  EXPECT_THAT(message_of<UsageError>([&] { u.block(2); }), HasSubstr("no block 2"));
  EXPECT_THAT(message_of<UsageError>(
                  [&] { MatrixFree<TaylorHood<2>>(MixedSpace(space.field(0), space.field(0))); }),
              HasSubstr("Field 1 of the MatrixFree is compiled for degree 1"));
}

}  // namespace
}  // namespace sumac::testing
