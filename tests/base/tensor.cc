#include "sumac/base/tensor.h"

#include "support/testing.h"

namespace sumac {
namespace {

const Matrix<double, 3> skewed{{{{2, 1, 0}}, {{-1, 3, 4}}, {{5, 0, 1}}}};

TEST(Tensor, InverseUndoesANonsymmetricMatrix) {
  EXPECT_EQ(determinant(skewed), 27);
  EXPECT_LT(norm(inverse(skewed) * skewed - diagonal_matrix<3>(1.0)), 1e-15);
  const Matrix<double, 2> small{{{{1, 2}}, {{3, 4}}}};
  EXPECT_EQ(determinant(small), -2);
  EXPECT_EQ(norm(small * inverse(small) - diagonal_matrix<2>(1.0)), 0);
}

TEST(Tensor, RowAndColumnProductsAreAdjoint) {
  const Matrix<double, 2, 3> a{{{{1, 2, 3}}, {{4, 5, 6}}}};
  const Point<3> x{{1, -1, 2}};
  const Point<2> y{{3, 1}};
  EXPECT_EQ(dot(y, a * x), 26);
  EXPECT_EQ(dot(y * a, x), 26);
  EXPECT_EQ(dot(transpose(a) * y, x), 26);
}

TEST(Tensor, TheSymmetricPartIsOrthogonalToTheRest) {
  const auto symmetric = symmetrize(skewed);
  EXPECT_EQ(dot(symmetric, skewed - symmetric), 0);
  EXPECT_EQ(trace(symmetric), 6);
}

TEST(Tensor, OuterProductHasTheFirstFactorInItsColumns) {
  const Matrix<double, 2, 3> expected{{{{3, -3, 6}}, {{1, -1, 2}}}};
  EXPECT_EQ(norm(outer(Point<2>{{3, 1}}, Point<3>{{1, -1, 2}}) - expected), 0);
}

TEST(Tensor, EntrywiseProductScalesEntriesOrRows) {
  const Point<2> factors{{2, -1}};
  EXPECT_EQ(norm(entrywise_product(factors, Point<2>{{3, 4}}) - Point<2>{{6, -4}}), 0);
  const Matrix<double, 2> matrix{{{{1, 2}}, {{3, 4}}}};
  const Matrix<double, 2> expected{{{{2, 4}}, {{-3, -4}}}};
  EXPECT_EQ(norm(entrywise_product(factors, matrix) - expected), 0);
}

TEST(Tensor, CrossProductIsRightHanded) {
  EXPECT_EQ(norm(cross(Point<3>{{1, 0, 0}}, Point<3>{{0, 2, 0}}) / 2 - Point<3>{{0, 0, 1}}), 0);
}

}  // namespace
}  // namespace sumac
