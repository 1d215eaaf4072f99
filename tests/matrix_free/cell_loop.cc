// The loop around the kernels: constraints, lifetimes, repeatability, and misuse.

#include "sumac/fields/interpolate.h"
#include "support/kernels.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Quadratic = Element<3, 2>;

Form<3> laplace_form() {
  Form<3> form;
  form.diffusion = constant(1);
  return form;
}

void expect_laplace(const MatrixFree<Quadratic>& matrix_free) {
  expect_equal(Operator(matrix_free, LaplaceKernel{}), reference_for(matrix_free), laplace_form());
}

TEST(CellLoop, WorksWhereRanksHaveNoCells) {
  expect_laplace(MatrixFree<Quadratic>({Mesh<3>::cube(), 2, dirichlet({"zmax"})}));
}

TEST(CellLoop, WritesAllOfTheOutputWhenEveryDofIsConstrained) {
  const MatrixFree<Element<2, 1>> matrix_free({Mesh<2>::cube(), 1, dirichlet_everywhere()});
  auto src = matrix_free.create_vector();
  auto dst = matrix_free.create_vector();
  src.fill(2);
  dst.fill(std::nan(""));
  matrix_free.cell_loop(LaplaceKernel{}, src, dst);
  EXPECT_EQ(dst.l2_norm(), 0);
  Operator(matrix_free, LaplaceKernel{}).vmult(dst, src);
  EXPECT_EQ(dst.copy_to_host(), src.copy_to_host());
}

// A linear function is harmonic, so only its boundary values can cancel the interior ones.
TEST(CellLoop, PlainReadsSeeDirichletValuesThroughHangingNodes) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, dirichlet_everywhere());
  const MatrixFree<Quadratic> matrix_free(space);
  const Operator laplacian(matrix_free, LaplaceKernel{});
  auto u = matrix_free.create_vector();
  auto result = matrix_free.create_vector();
  interpolate(
      space, [](const Point<3>& x) { return 1 + x[0] - 2 * x[2]; }, u);
  laplacian.vmult_plain(result, u);
  EXPECT_LT(result.max_norm(), 1e-14);
  matrix_free.cell_loop(LaplaceKernel{}, u, result);
  EXPECT_GT(result.max_norm(), 0.01);
}

TEST(CellLoop, DistributingConstraintsRestoresHangingValues) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, dirichlet({"xmin"}));
  const MatrixFree<Quadratic> matrix_free(space);
  auto u = matrix_free.create_vector();
  interpolate(
      space, [](const Point<3>& x) { return 1 + x[0] * x[1] * x[2] * x[2]; }, u);
  const auto exact = u.copy_to_host();
  auto spoiled = exact;
  for (const LocalIndex node : space.arrays()->constraints.nodes)
    if (node < spoiled.size()) spoiled[node] = 100;
  u.copy_from_host(spoiled);
  matrix_free.distribute_constraints(u);
  EXPECT_LT(relative_difference(u, exact), 1e-14);
}

TEST(CellLoop, StaleGhostsInTheDestinationDoNoHarm) {
  const MatrixFree<Quadratic> matrix_free(ladder_space<Quadratic>("hanging"));
  const auto& map = matrix_free.space().index_map();
  const auto src = noise(*map);
  auto dst = to_device<double>(map, noise(*map, 2));
  dst.update_ghost_values();
  Operator(matrix_free, LaplaceKernel{}).vmult(dst, to_device<double>(map, src));
  EXPECT_LE(relative_difference(dst, reference_for(matrix_free).apply(laplace_form(), src)),
            tolerance<double>());
}

TEST(CellLoop, ColoringRepeatsBitForBit) {
  auto mesh = ladder_mesh<3>("hanging_periodic");
  mesh.refine();
  MatrixFreeOptions options;
  options.use_coloring = true;
  const MatrixFree<Quadratic> matrix_free({mesh, 2}, options);
  const Operator laplacian(matrix_free, LaplaceKernel{});
  const auto src = to_device<double>(laplacian.index_map(), noise(*laplacian.index_map()));
  auto first = matrix_free.create_vector();
  auto again = matrix_free.create_vector();
  laplacian.vmult(first, src);
  for (int repetition = 0; repetition < 10; ++repetition) {
    laplacian.vmult(again, src);
    EXPECT_EQ(again.copy_to_host(), first.copy_to_host());
  }
  EXPECT_EQ(laplacian.diagonal().copy_to_host(), laplacian.diagonal().copy_to_host());
}

TEST(CellLoop, ABoundaryTermOnOneGroupMatchesItsDiagonal) {
  const MatrixFree<Quadratic> matrix_free({ladder_mesh<3>("hanging"), 2, dirichlet({"xmin"})});
  auto form = laplace_form();
  form.robin = wavy;
  form.robin_groups = {"ymax"};
  expect_equal(Operator(matrix_free, LaplaceKernel{},
                        boundary_term({"ymax"}, RobinKernel{}, coefficient(wavy))),
               reference_for(matrix_free), form);
}

TEST(MatrixFree, ObjectsWithDifferentBasesLiveSideBySide) {
  const FunctionSpace<3> space(ladder_mesh<3>("curved"), 2);
  const MatrixFree<Quadratic> gauss(space);
  const MatrixFree<Element<3, 2, 1, 3, double, Quadrature::gauss_lobatto>> lobatto(space);
  expect_equal(Operator(lobatto, LaplaceKernel{}), reference_for(lobatto), laplace_form());
  expect_laplace(gauss);
}

TEST(MatrixFree, AssigningAnotherEqualsAFreshOne) {
  MatrixFree<Quadratic> matrix_free(ladder_space<Quadratic>("hanging_curved"));
  const auto reference = reference_for(matrix_free);
  const Operator earlier(matrix_free, LaplaceKernel{});
  matrix_free = MatrixFree<Quadratic>(ladder_space<Quadratic>("periodic"));
  expect_laplace(matrix_free);
  expect_equal(earlier, reference, laplace_form());
}

TEST(MatrixFree, StaysValidWhenItsMeshChanges) {
  auto mesh = ladder_mesh<3>("trilinear");
  const MatrixFree<Quadratic> matrix_free({mesh, 2});
  mesh.refine();
  mesh.transform([](const Point<3>& x) { return 2 * x; });
  expect_laplace(matrix_free);
}

TEST(MatrixFree, OffsetsOfPointDataHaveSixtyFourBits) {
  EXPECT_EQ(detail::pack_offset(216, 6, 4'000'000, 0, 0), std::size_t{5'184'000'000});
}

TEST(MatrixFree, RefusesASpaceOfAnotherElement) {
  const auto refusal = [](int degree, int n_components) {
    return message_of<UsageError>([&] {
      MatrixFree<Quadratic>({Mesh<3>::cube(), degree, n_components});
    });
  };
  EXPECT_THAT(refusal(3, 1), HasSubstr("compiled for degree 2, but its space has degree 3"));
  EXPECT_THAT(refusal(2, 3), HasSubstr("compiled for 1 components, but its space has 3"));
}

TEST(MatrixFree, RefusesACellThatIsInvertedBetweenItsNodes) {
  // The slope is positive at the nodes 0, 0.28, 0.72 and 1 of a cubic, and negative at 0.5.
  auto mesh = Mesh<3>::cube();
  const auto fold = [](Point<3> x) {
    x[0] = std::pow(x[0] - 0.5, 3) - 0.01 * x[0];
    return x;
  };
  EXPECT_THAT(message_of<InputError>([&] {
                mesh.transform(fold, 3);
                MatrixFree<Quadratic>({mesh, 2});
              }),
              HasSubstr("inverted"));
}

TEST(CellLoop, RefusesWhatDoesNotBelongToIt) {
  const auto mesh = ladder_mesh<3>("cube");
  const MatrixFree<Quadratic> matrix_free({mesh, 2});
  const MatrixFree<Quadratic> twin(matrix_free.space());
  auto u = matrix_free.create_vector();
  auto v = matrix_free.create_vector();
  Vector<double> other(FunctionSpace<3>(mesh, 1).index_map());
  const auto refusal = [&](const auto& src, auto& dst) {
    return message_of<UsageError>([&] { matrix_free.cell_loop(LaplaceKernel{}, src, dst); });
  };
  EXPECT_THAT(refusal(other, v), HasSubstr("source vector"));
  EXPECT_THAT(refusal(u, other), HasSubstr("destination vector"));
  EXPECT_THAT(refusal(u, u), HasSubstr("Use two vectors"));
  EXPECT_THAT(message_of<UsageError>([&] {
                matrix_free.cell_loop(HelmholtzKernel{1}, u, v, twin.create_point_data());
              }),
              HasSubstr("another MatrixFree"));
  EXPECT_THAT(message_of<InputError>([&] { Boundary(matrix_free, {"roof"}); }), HasSubstr("zmax"));
  EXPECT_THAT(message_of<InputError>([&] {
                matrix_free.tabulate([](const Point<3>& x) { return std::sqrt(x[0] - 0.2); });
              }),
              HasSubstr("must be finite"));
}

TEST(CellLoop, AKernelThatLacksGeometryNamesTheFlag) {
  if (on_gpu) GTEST_SKIP() << "A GPU ends the program with the message.";
  const MatrixFree<Quadratic> matrix_free({ladder_mesh<3>("curved", MPI_COMM_SELF), 2},
                                          {update_JxW_values});
  auto dst = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] {
                matrix_free.cell_loop(LaplaceKernel{}, matrix_free.create_vector(), dst);
              }),
              HasSubstr("update_gradients"));
}

}  // namespace
}  // namespace sumac::testing
