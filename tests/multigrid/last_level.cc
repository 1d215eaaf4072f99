#include "multigrid/aggregation.h"
#include "multigrid/assembly.h"
#include "multigrid/factorization.h"
#include "multigrid/solve.h"
#include "sumac/operators/helmholtz.h"
#include "support/kernels.h"
#include "support/reference.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Bilinear = MatrixFree<Element<2, 1>>;

/// Couples the components, and is not symmetric.
struct Skewed {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      auto value = phi.get_value(q);
      value[0] += 3 * phi.get_gradient(q)[1][0];
      phi.submit_value(value, q);
      phi.submit_gradient(phi.get_symmetric_gradient(q), q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

void expect_assembled(const FunctionSpace<2>& space, const Operator<double>& A) {
  const auto matrix = detail::assemble_share(A);
  const auto starts = detail::download(matrix.starts);
  const auto columns = detail::download(matrix.columns);
  const auto entries = detail::download(matrix.values);
  const auto x = noise<double>(space);
  x.update_ghost_values();
  const auto local = detail::download(x.storage());
  std::vector<double> sums(local.size());
  for (std::size_t row = 0; row < matrix.n_rows(); ++row)
    for (std::size_t k = starts[row]; k < starts[row + 1]; ++k) {
      EXPECT_TRUE(k == starts[row] || columns[k - 1] < columns[k]);
      sums[row] += entries[k] * local[columns[k]];
    }
  Vector<double> product(space.index_map());
  Kokkos::deep_copy(product.storage(), detail::upload("sums", sums));
  product.compress();

  Vector<double> expected(space.index_map());
  A.vmult(expected, x);
  product.add(-1, expected);
  EXPECT_LT(product.max_norm(), 1e-13 * expected.max_norm());
}

TEST(Assembly, GivesTheMatrixOfTheOperator) {
  const auto expect = [](const FunctionSpace<2>& space) {
    const MatrixFree<Element<2, 2, 2>> matrix_free(space);
    const auto robin =
        boundary_term({}, RobinKernel{}, coefficient([](const Point<2>& x) { return 2 + x[1]; }));
    expect_assembled(space, Operator(matrix_free, robin, Skewed{}, Skewed{}));
    expect_assembled(space, Operator(matrix_free, robin));
  };
  for (const char* name : {"single_cell", "hanging_curved", "hanging_rotated", "hanging_periodic"})
    expect({ladder_mesh<2>(name), 2, 2, dirichlet_everywhere({1})});
  expect(hanging_space_from_dealii());
}

/// Factorizes a 2 x 2 matrix, of which the first rank owns both rows.
detail::Factorization factorize(const IndexMap& map, const std::vector<double>& entries) {
  const std::size_t starts[] = {0, 2, 4};
  const LocalIndex columns[] = {0, 1, 0, 1};
  return detail::Factorization({&map, map.n_owned(), starts, columns, entries.data()});
}

TEST(Factorization, PivotsAndCountsNullPivots) {
  const IndexMap map(MPI_COMM_WORLD, mpi::rank(MPI_COMM_WORLD) == 0 ? 2 : 0);
  auto solver = factorize(map, {0, 2, 4, 0});
  EXPECT_EQ(solver.nullity(), 0);
  float x[] = {6, 8};
  solver.solve(x);
  if (map.n_owned() > 0) {
    EXPECT_THAT(x, ::testing::ElementsAre(2, 3));
  }
  EXPECT_EQ(factorize(map, {1e-30, 0, 0, 1e30}).nullity(), 0);
  EXPECT_EQ(factorize(map, {1, -1, -1, 1 + 1e-9}).nullity(), 0);
  EXPECT_EQ(factorize(map, {1, -1, -1, 1 + 1e-15}).nullity(), 1);
}

/// A square whose cells cannot be merged, so that the first level is the last.
Mesh<2> unrefined_square(int n_cells) { return Mesh<2>::box({0, 0}, {1, 1}, {n_cells, n_cells}); }

/// What building a `Multigrid` prints to the standard error stream.
template <class Form>
std::string warnings(const MultigridOptions& options, const Bilinear& matrix_free,
                     const Form& form) {
  ::testing::internal::CaptureStderr();
  const Multigrid mg(options, matrix_free, form);
  return ::testing::internal::GetCapturedStderr();
}

TEST(LastLevel, WarnsOfASingularOperatorWithoutItsNullSpace) {
  const Bilinear matrix_free({unrefined_square(40), 1});
  for (const auto& options : {MultigridOptions(), algebraic()}) {
    const std::string printed = warnings(options, matrix_free, laplace());
    if (mpi::rank(MPI_COMM_WORLD) == 0) {
      EXPECT_THAT(printed, HasSubstr("declare the null space"));
    }
    EXPECT_EQ(warnings(options, matrix_free, helmholtz(1.0, 1e-5)), "");
    std::vector<Vector<double>> constants;
    constants.emplace_back(matrix_free.create_vector()).fill(1);
    EXPECT_LE(singular_iterations(options, matrix_free, laplace(), std::move(constants)), 14);
  }
}

TEST(LastLevel, ServesASolverThatAloneKnowsTheNullSpace) {
  const Bilinear matrix_free({unrefined_square(40), 1});
  auto constants = matrix_free.create_vector();
  constants.fill(1);
  for (const auto& options : {MultigridOptions(), algebraic()}) {
    CG<double> cg;
    cg.null_space = NullSpace(constants);
    const Multigrid mg(options, matrix_free, laplace());
    EXPECT_LE(iterations(matrix_free.space(), Operator(matrix_free, laplace()), mg, std::move(cg)),
              20);
  }
}

TEST(LastLevel, AlgebraicIterationsStayFlatAndRepeat) {
  MatrixFreeOptions coloring;
  coloring.use_coloring = true;
  for (const int n_cells : {40, 200}) {
    const Bilinear matrix_free({unrefined_square(n_cells), 1, dirichlet({"xmin"})}, coloring);
    EXPECT_LE(iterations(algebraic(), matrix_free, laplace()), 14) << n_cells;

    const auto u = noise<double>(matrix_free.space(), 1);
    const auto v = noise<double>(matrix_free.space(), 9);
    auto Mu = matrix_free.create_vector();
    auto Mv = matrix_free.create_vector();
    Multigrid mg(algebraic(), matrix_free, laplace());
    mg.vmult(Mu, u);
    mg.vmult(Mv, v);
    EXPECT_NEAR(v.dot(Mu), u.dot(Mv), 1e-4 * u.dot(Mu));
    mg.update();
    mg.vmult(Mv, u);
    EXPECT_EQ(Mu.copy_to_host(), Mv.copy_to_host());
  }
}

TEST(LastLevel, KeepsAggregatesFromCrossingJumps) {
  const Bilinear matrix_free({unrefined_square(101), 1, dirichlet({"xmin"})});
  for (const double jump : {1e2, 1e4}) {
    const auto inclusions = [jump](const Point<2>& x) {
      const auto wave = [](double t) { return std::sin((std::floor(101 * t) + 0.5) / 2); };
      return wave(x[0]) * wave(x[1]) > 0.3 ? jump : 1.0;
    };
    EXPECT_LE(iterations({}, matrix_free, helmholtz(coefficient(inclusions), 0.0)), 14) << jump;
  }
}

TEST(LastLevel, AggregatesAMatrixWithOnlyWeakCouplings) {
  const IndexMap map(MPI_COMM_WORLD, 1000);
  detail::HostRows<double> rows;
  for (LocalIndex row = 0; row < map.n_owned(); ++row) {
    for (LocalIndex column = std::max(row, 1U) - 1; column < std::min(row + 2, 1000U); ++column) {
      rows.columns.push_back(column);
      rows.values.push_back(column == row ? 1 : -1e-6);
    }
    rows.starts.push_back(rows.columns.size());
  }
  const auto levels = detail::aggregate(
      {&map, map.n_owned(), rows.starts.data(), rows.columns.data(), rows.values.data()}, 1,
      {std::vector(map.n_owned(), 1.0)}, 50);
  ASSERT_FALSE(levels.empty());
  EXPECT_LE(levels.back().map->n_global(), 50);
}

TEST(LastLevel, TakesVectorFieldsThatAreNoDisplacements) {
  const auto mesh = unrefined_square(30);
  EXPECT_LE(iterations(algebraic(), MatrixFree<Element<2, 1, 2>>({mesh, 1, 2, dirichlet({"xmin"})}),
                       LaplaceKernel{}),
            14);
  const Dirichlet unlike = dirichlet({"xmin"}, {0}) + dirichlet({"ymax"}, {1, 2});
  EXPECT_LE(
      iterations(algebraic(), MatrixFree<Element<2, 1, 3>>({mesh, 1, 3, unlike}), LaplaceKernel{}),
      14);
}

}  // namespace
}  // namespace sumac::testing
