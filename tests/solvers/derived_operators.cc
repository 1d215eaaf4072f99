// A solver must take a class that derives from Operator for the matrix that its vmult applies.

#include "sumac/operators/helmholtz.h"
#include "sumac/operators/operator.h"
#include "sumac/solvers/cg.h"
#include "support/testing.h"

namespace sumac {
namespace {

/// A + I, which unlike A is not the identity on hanging rows.
struct ShiftedOperator : Operator<double> {
  using Operator::Operator;

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    Operator::vmult(dst, src);
    dst.add(1, src);
  }
};

struct RenamedOperator : Operator<double> {
  using Operator::Operator;
};

struct HiddenOperator : private Operator<double> {
  using Operator::Operator;
  using Operator::vmult;
};

Mesh<2> square_with_hanging_nodes() {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  mesh.refine_where([](const Point<2>& center) { return center[0] < 0.5; });
  return mesh;
}

class DerivedOperator : public ::testing::Test {
 protected:
  /// How far a solve of A x = A x_0 ends from ones. x_0 is one, but zero at the hanging nodes.
  template <class Matrix>
  Vector<double> deviation(const Matrix& A) const {
    auto ones = matrix_free.create_vector();
    auto b = matrix_free.create_vector();
    auto x = matrix_free.create_vector();
    ones.fill(1);
    x.fill(1);
    matrix_free.zero_constrained(x);
    A.vmult(b, x);
    x.fill(0);
    CG({/*relative_tolerance=*/1e-13}).solve(A, x, b).require_success();
    x.add(-1, ones);
    return x;
  }

  /// The coarse cells have two edges at the fine ones, and at degree 1 a node hangs on each.
  static constexpr int n_hanging = 2;
  const FunctionSpace<2> space{square_with_hanging_nodes(), 1};
  const MatrixFree<Element<2, 1>> matrix_free{space};
};

TEST_F(DerivedOperator, WithTheInheritedVmultGetsItsHangingNodesSet) {
  EXPECT_LT(deviation(RenamedOperator(matrix_free, mass())).l2_norm(), 1e-10);
}

TEST_F(DerivedOperator, WithItsOwnVmultIsSolvedInAllRows) {
  const auto x = deviation(ShiftedOperator(matrix_free, mass()));
  EXPECT_NEAR(x.dot(x), n_hanging, 1e-10);
}

TEST_F(DerivedOperator, MayHideItsBase) {
  const auto x = deviation(HiddenOperator(matrix_free, mass()));
  EXPECT_NEAR(x.dot(x), n_hanging, 1e-10);
}

}  // namespace
}  // namespace sumac
