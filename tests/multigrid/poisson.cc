#include "multigrid/solve.h"
#include "sumac/operators/helmholtz.h"
#include "support/reference.h"

namespace sumac::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Linear = MatrixFree<Element<3, 1>>;
using Quartic = MatrixFree<Element<3, 4>>;

template <class MatrixFreeType>
MatrixFreeType walled(const Mesh<3>& mesh, const MatrixFreeOptions& options = {}) {
  return MatrixFreeType({mesh, MatrixFreeType::Element::degree, dirichlet_everywhere()}, options);
}

Mesh<3> cube(int refinements) { return refined(Mesh<3>::cube(), refinements); }

std::vector<Vector<double>> constants(const FunctionSpace<3>& space) {
  std::vector<Vector<double>> vectors;
  vectors.emplace_back(space.index_map()).fill(1);
  return vectors;
}

TEST(Multigrid, HalvesTheDegreeAndThenCoarsensTheMeshUntilItIsSmall) {
  EXPECT_THAT(Multigrid(deep(), walled<Quartic>(cube(2)), laplace()).level_sizes(),
              ElementsAre(17 * 17 * 17, 9 * 9 * 9, 5 * 5 * 5, 3 * 3 * 3));
  EXPECT_THAT(Multigrid(walled<Linear>(cube(4)), laplace()).level_sizes(),
              ElementsAre(17 * 17 * 17, 9 * 9 * 9));
}

TEST(Multigrid, IterationsStayFlatUnderRefinement) {
  for (int n = 1; n <= 3; ++n) {
    EXPECT_LE(iterations(deep(), walled<Quartic>(cube(n)), laplace()), 8) << n;
    EXPECT_LE(iterations(deep(), walled<Linear>(cube(n + 2)), laplace()), 8) << n;
  }
}

TEST(Multigrid, SolvesOnEveryMeshOfTheLadder) {
  for (const auto& name : ladder_names(3)) {
    const int limit = name == "stretched" ? 45 : 12;
    const auto mesh = refined(ladder_mesh<3>(name), name == "twisted_ring" ? 0 : 1);
    EXPECT_LE(iterations(deep(), walled<Quartic>(mesh), laplace()), limit) << name;
  }
}

TEST(Multigrid, CoarsensOnlyTheDegreeOfASpaceFromDealii) {
  with_cube_from_dealii([](const FunctionSpace<3>& space) {
    const Quartic matrix_free(space);
    const Multigrid mg(deep(), matrix_free, laplace());
    EXPECT_EQ(mg.level_sizes().size(), 3U);
    EXPECT_LE(iterations(space, Operator(matrix_free, laplace()), mg), 12);
  });
}

TEST(Multigrid, SolvesOnTheBracket) {
  const FunctionSpace<3> space(Mesh<3>::read(data_file("bracket.msh")), 4, dirichlet({"clamp"}));
  EXPECT_LE(iterations({}, Quartic(space), laplace()), 20);
}

TEST(Multigrid, IsIndifferentToUnits) {
  for (const auto& options : {deep(), algebraic()}) {
    const auto plain = walled<Linear>(refined(ladder_mesh<3>("trilinear"), 3));
    const int expected = iterations(options, plain, laplace());
    for (const double k : {1e-12, 2e11})
      EXPECT_NEAR(iterations(options, plain, laplace(k)), expected, 1) << k;
    for (const char* name : {"tiny", "huge"})
      EXPECT_NEAR(iterations(options, walled<Linear>(refined(ladder_mesh<3>(name), 3)), laplace()),
                  expected, 1)
          << name;
  }
}

TEST(Multigrid, TakesResidualsBeyondTheRangeOfFloat) {
  const auto matrix_free = walled<Quartic>(cube(1));
  const Multigrid mg(matrix_free, laplace());
  const auto src = noise<double>(matrix_free.space());
  auto expected = matrix_free.create_vector();
  mg.vmult(expected, src);
  for (const double factor : {0.0, 1e-100, 1e100}) {
    auto scaled = src.clone();
    scaled.scale(factor);
    auto error = matrix_free.create_vector();
    mg.vmult(error, scaled);
    error.add(-factor, expected);
    EXPECT_LE(error.max_norm(), 1e-5 * factor * expected.max_norm()) << factor;
  }
}

TEST(Multigrid, IsSymmetricAndTheIdentityOnConstrainedRows) {
  const auto matrix_free = walled<Quartic>(ladder_mesh<3>("hanging_periodic"));
  const auto& space = matrix_free.space();
  const Multigrid mg(deep(), matrix_free, laplace());
  const auto u = noise<double>(space, 1);
  const auto v = noise<double>(space, 9);
  auto Mu = matrix_free.create_vector();
  auto Mv = matrix_free.create_vector();
  mg.vmult(Mu, u);
  mg.vmult(Mv, v);
  EXPECT_NEAR(v.dot(Mu), u.dot(Mv), 1e-6 * u.dot(Mu));

  auto constrained = u.clone();
  constrained.add(-1, zero_where_constrained(space, u.clone()));
  mg.vmult(Mu, constrained);
  Mu.add(-1, constrained);
  EXPECT_GT(constrained.max_norm(), 0.5);
  EXPECT_LT(Mu.max_norm(), 1e-100);
}

TEST(Multigrid, RepeatsBitForBitWithColoring) {
  MatrixFreeOptions options;
  options.use_coloring = true;
  const auto matrix_free = walled<Quartic>(ladder_mesh<3>("hanging"), options);
  const auto result = [&] {
    auto dst = matrix_free.create_vector();
    Multigrid(deep(), matrix_free, laplace()).vmult(dst, noise<double>(matrix_free.space()));
    return dst.copy_to_host();
  };
  const auto first = result();
  EXPECT_EQ(first, result());
}

TEST(Multigrid, InvertsASingleLevelToTheAccuracyOfFloat) {
  for (const char* name : {"ball", "hanging_rotated", "hanging_periodic"})
    EXPECT_LE(iterations({}, walled<Linear>(ladder_mesh<3>(name)), laplace()), 2) << name;
}

TEST(Multigrid, CopesWithLevelsThatHaveNoFreeDoFsOrFewerCellsThanRanks) {
  for (const auto& options : {MultigridOptions(), algebraic()}) {
    EXPECT_EQ(iterations(options, walled<Linear>(cube(0)), laplace()), 0);
    EXPECT_LE(iterations(options, walled<Quartic>(cube(0)), laplace()), 8);
    EXPECT_LE(iterations(options, walled<Linear>(cube(3)), laplace()), 8);
  }
}

TEST(Multigrid, CoarsensALargeLastLevelAlgebraically) {
  const auto matrix_free = walled<Linear>(Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {19, 19, 19}));
  const Multigrid mg(matrix_free, laplace());
  EXPECT_THAT(mg.level_sizes(), ElementsAre(20 * 20 * 20));
  EXPECT_LE(iterations(matrix_free.space(), Operator(matrix_free, laplace()), mg), 10);
}

TEST(Multigrid, SolvesSingularProblemsWithTheirNullSpace) {
  auto torus = Mesh<3>::box({0, 0, 0}, {1, 1, 1}, {3, 3, 3}, {true, true, true});
  torus.refine_where([](const Point<3>& x) { return norm(x) < 0.4; });
  for (const auto& mesh : {torus, ladder_mesh<3>("curved")})
    for (const auto& options : {MultigridOptions(), algebraic()}) {
      const FunctionSpace<3> space(refined(mesh, 1), 4);
      EXPECT_LE(singular_iterations(options, Quartic(space), laplace(), constants(space)), 12);
    }
}

TEST(Multigrid, RefusesBadOptionsAndVectors) {
  const auto matrix_free = walled<Linear>(cube(1));
  const auto refusal = [&](const MultigridOptions& options) {
    return message_of<Error>([&] { const Multigrid mg(options, matrix_free, laplace()); });
  };
  EXPECT_THAT(refusal({0}), HasSubstr("smoother_degree is 0"));
  EXPECT_THAT(refusal({4, 1}), HasSubstr("smoothing_range is 1"));
  EXPECT_THAT(refusal({4, 20, -1}), HasSubstr("max_direct_dofs is -1"));

  const FunctionSpace<3> other(cube(2), 1);
  const NullSpace<double> elsewhere(constants(other));
  EXPECT_THAT(refusal({4, 20, 100, elsewhere}), HasSubstr("given to Multigrid"));
  auto dst = matrix_free.create_vector();
  const Multigrid mg(matrix_free, laplace());
  EXPECT_THAT(message_of<UsageError>([&] { mg.vmult(dst, noise<double>(other)); }),
              HasSubstr("input of Multigrid"));
  EXPECT_THAT(
      message_of<SolverError>([&] { const Multigrid vast(matrix_free, laplace(HUGE_VAL)); }),
      HasSubstr("infinite"));
}

}  // namespace
}  // namespace sumac::testing
