#include <cmath>

#include "eigen/grids.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/block_kernels.h"
#include "sumac/linalg/transposer.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Complex = std::complex<double>;

/// Small integers, so that all sums and products are exact.
template <class Scalar>
Scalar entry(std::size_t row, int column) {
  const double real = static_cast<double>(row % 100003) + 7 * column;
  if constexpr (std::is_same_v<Scalar, double>)
    return real - static_cast<double>(row % 5 * column);
  else
    return {real, static_cast<double>(row % 3) - column};
}

template <class Scalar>
std::vector<Scalar> entries(Share<std::size_t> rows, Share<int> columns) {
  std::vector<Scalar> values;
  for (int j = 0; j < columns.count; ++j)
    for (std::size_t i = 0; i < rows.count; ++i)
      values.push_back(entry<Scalar>(rows.first + i, columns.first + j));
  return values;
}

template <class Scalar>
DenseMatrix<Scalar> small_matrix(int n_rows, int n_columns) {
  DenseMatrix<Scalar> a(n_rows, n_columns);
  for (int j = 0; j < n_columns; ++j)
    for (int i = 0; i < n_rows; ++i) a(i, j) = entry<Scalar>(i, j);
  return a;
}

Share<std::size_t> rows_on(MPI_Comm comm, std::size_t count) {
  return {static_cast<std::size_t>(IndexMap(comm, count).first_owned()), count};
}

template <class Scalar>
class Blocks : public ::testing::Test {
 protected:
  Blocks() { all.copy_from_host(entries<Scalar>(rows, {0, 16})); }

  // The second rank holds nothing.
  Share<std::size_t> rows = rows_on(MPI_COMM_WORLD, mpi::rank(MPI_COMM_WORLD) == 1 ? 0 : 1100);
  std::size_t n_rows = mpi::sum(MPI_COMM_WORLD, static_cast<std::int64_t>(rows.count));
  MultiVector<Scalar> all{MPI_COMM_WORLD, rows.count, 16};
  MultiVector<Scalar> x = all.columns(0, 5);
  MultiVector<Scalar> y = all.columns(5, 11);
};

using Scalars = ::testing::Types<double, Complex>;
TYPED_TEST_SUITE(Blocks, Scalars, );

TYPED_TEST(Blocks, GramMatrixConjugatesTheLeftFactor) {
  const auto gram = this->x.gram(this->y);
  for (int j = 0; j < 11; ++j)
    for (int i = 0; i < 5; ++i) {
      Complex expected = 0;
      for (std::size_t k = 0; k < this->n_rows; ++k)
        expected += std::conj(entry<TypeParam>(k, i)) * entry<TypeParam>(k, 5 + j);
      EXPECT_EQ(Complex(gram(i, j)), expected);
    }
}

TYPED_TEST(Blocks, ProductsOverwriteOrAdd) {
  const auto a = small_matrix<TypeParam>(5, 11);
  const TypeParam factor = entry<TypeParam>(2, 1);
  this->y.scale(std::vector<TypeParam>(11, NAN));
  this->y.assign_product(this->x, a);
  this->y.add_product(factor, this->x, a);
  std::vector<TypeParam> expected(this->rows.count * 11);
  for (std::size_t n = 0; n < expected.size(); ++n)
    for (int k = 0; k < 5; ++k)
      expected[n] += (1.0 + factor) * entry<TypeParam>(this->rows.first + n % this->rows.count, k) *
                     a(k, n / this->rows.count);
  EXPECT_EQ(this->y.copy_to_host(), expected);
}

TYPED_TEST(Blocks, NormsSurviveExtremeScales) {
  const auto gram = this->x.gram(this->x);
  const std::vector<TypeParam> factors{1, -2, 0, 1e-200, 1e200};
  this->x.scale(factors);
  const auto norms = this->x.column_norms();
  for (int j = 0; j < 5; ++j) {
    const double expected = std::abs(factors[j]) * std::sqrt(std::abs(gram(j, j)));
    EXPECT_NEAR(norms[j], expected, 1e-14 * expected);
  }
}

// A GPU always uses these kernels. This runs them on a CPU as well.
TYPED_TEST(Blocks, KernelsAgreeWithBlas) {
  using Block = MultiVector<TypeParam>;
  using Tall = detail::TallBlock<typename Block::Entry>;
  const auto tall = [](const Block& block) {
    return Tall{block.view().data(), block.view().extent(0), block.view().extent(1)};
  };
  const auto filled = [](std::size_t n_rows, int n_columns) {
    Block block(MPI_COMM_SELF, n_rows, n_columns);
    block.copy_from_host(entries<TypeParam>({0, n_rows}, {0, n_columns}));
    return block;
  };
  const Block x = filled(1100, 5);
  Block y = filled(1100, 11);
  const auto gram = detail::download(detail::gram_on_device(tall(x), tall(y)));
  EXPECT_EQ(std::vector<TypeParam>(gram.begin(), gram.end()), x.gram(y).entries());

  const Block a = filled(5, 11);
  const Block z = filled(1100, 11);
  detail::BlockProduct<typename Block::Entry>{tall(z), 3.0, tall(x), tall(a), true}.run();
  y.add_product(3, x, small_matrix<TypeParam>(5, 11));
  EXPECT_EQ(z.copy_to_host(), y.copy_to_host());
}

TEST(MultiVector, RefusesWhatDoesNotFit) {
  MultiVector<double> x(MPI_COMM_WORLD, 4, 3);
  const MultiVector<double> other(MPI_COMM_WORLD, mpi::rank(MPI_COMM_WORLD) == 0 ? 5 : 4, 3);
  EXPECT_THAT(message_of<UsageError>([&] { x.gram(other); }), HasSubstr("spread differently"));
  EXPECT_THAT(message_of<UsageError>([&] { x.columns(2, 2); }), HasSubstr("a block of 3"));
  EXPECT_THAT(message_of<UsageError>([&] { x.scale({1, 2}); }), HasSubstr("2 factors"));
  EXPECT_THAT(
      message_of<InputError>([] { MultiVector<double>(MPI_COMM_WORLD, std::size_t{1} << 31, 1); }),
      HasSubstr("Use more ranks"));
  EXPECT_THAT(message_of<UsageError>([&] {
                x.assign_product(x.columns(2, 1), {1, 3});
              }),
              HasSubstr("shares columns"));
  EXPECT_THAT(message_of<UsageError>([&] {
                x.columns(0, 2).assign_product(x.columns(2, 1), {2, 2});
              }),
              HasSubstr("must be 1 x 2"));
}

template <class Scalar>
void check_transposition(const ProcessGrid& grid, std::size_t n_local_rows, int n_columns,
                         int n_components, TransposeAlgorithm algorithm) {
  SCOPED_TRACE(::testing::Message()
               << grid.n_columns() << " grid columns, " << n_local_rows << " x " << n_columns);
  Transposer<Scalar> transposer(grid, n_local_rows, n_columns + 1, n_components, algorithm);
  auto block = transposer.create_linear_algebra_block(n_columns);
  auto transposed = transposer.create_columns_rows_block(n_columns);
  const auto few_rows = rows_on(grid.communicator(), block.n_local_rows());
  const auto many_rows = rows_on(grid.column_communicator(), n_local_rows);
  const auto few_columns = transposer.column_share(n_columns);
  EXPECT_EQ(few_rows.first, many_rows.first + transposer.row_share().first);
  EXPECT_EQ(few_rows.count % n_components, 0U);
  EXPECT_EQ(mpi::sum(grid.row_communicator(), std::int64_t{few_columns.count}), n_columns);

  const auto original = entries<Scalar>(few_rows, {0, n_columns});
  block.copy_from_host(original);
  transposer.to_columns_rows(transposed, block);
  EXPECT_EQ(transposed.copy_to_host(), entries<Scalar>(many_rows, few_columns));
  block.scale(std::vector<Scalar>(n_columns, 0));
  transposer.to_linear_algebra(block, transposed);
  EXPECT_EQ(block.copy_to_host(), original);
}

TEST(Transposer, PutsEachEntryInItsPlaceAndBack) {
  for (const ProcessGrid& grid : all_grids())
    for (const auto algorithm : {TransposeAlgorithm::all_to_all, TransposeAlgorithm::gatherv}) {
      const std::size_t row = grid.row();
      const int n_columns = 2 * grid.n_columns() + 1;
      check_transposition<double>(grid, 13 + row, n_columns, 1, algorithm);
      // Ranks without rows, and without columns.
      check_transposition<Complex>(grid, row == 1 ? 0 : 2, 1, 2, algorithm);
      // Several rounds, of two columns in the first grid row and of single ones in the others.
      check_transposition<Complex>(grid, row == 0 ? 12003 : 16404, n_columns, 3, algorithm);
      check_transposition<double>(grid, 32771, grid.n_columns() + 1, 1, algorithm);
    }
}

TEST(Transposer, ScaledColumnsHaveTheSameNormsInBothLayouts) {
  constexpr int n_columns = 7;
  const auto divide = [](MultiVector<Complex>& block, int first) {
    std::vector<Complex> factors(block.n_columns());
    for (int j = 0; j < block.n_columns(); ++j) factors[j] = 1.0 / Complex(first + j, 3);
    block.scale(factors);
    return block.column_norms();
  };
  for (const ProcessGrid& grid : all_grids()) {
    Transposer<Complex> transposer(grid, 22, n_columns, 2);
    auto block = transposer.create_linear_algebra_block(n_columns);
    auto transposed = transposer.create_columns_rows_block(n_columns);
    block.copy_from_host(
        entries<Complex>(rows_on(grid.communicator(), block.n_local_rows()), {0, n_columns}));
    transposer.to_columns_rows(transposed, block);
    const auto [first, count] = transposer.column_share(n_columns);
    const auto all = divide(block, 0);
    const auto some = divide(transposed, first);
    for (int j = 0; j < count; ++j) EXPECT_NEAR(some[j], all[first + j], 1e-14 * some[j]);
  }
}

TEST(Transposer, LogsCommunicationApartFromReordering) {
  const ProcessGrid grid(1, mpi::size(MPI_COMM_WORLD));
  const int n = grid.n_columns();
  Transposer<double> transposer(grid, n, n);
  auto transposed = transposer.create_columns_rows_block(n);
  const Log log;
  transposer.to_columns_rows(transposed, transposer.create_linear_algebra_block(n));
  EXPECT_EQ(log.event("transpose communication").message_bytes, 8.0 * (n - 1));
  EXPECT_EQ(log.event("transpose reorder").count, 1);
  EXPECT_EQ(log.event("transpose reorder").messages, 0);
}

TEST(Transposer, RefusesWhatDoesNotFit) {
  EXPECT_THAT(message_of<InputError>([] { ProcessGrid(7, 11); }), HasSubstr("7x11 does not match"));
  for (const char* shape : {"", "2", "x2", "1x1x1", "1.5x2", "99999999999x1"})
    EXPECT_THAT(message_of<InputError>([&] { ProcessGrid::parse(shape); }),
                HasSubstr("is no grid"));

  const ProcessGrid grid(1, mpi::size(MPI_COMM_WORLD));
  EXPECT_THAT(message_of<UsageError>([&] { Transposer<double>(grid, 5, 1, 2); }),
              HasSubstr("groups of 2"));
  EXPECT_THAT(message_of<InputError>([&] { Transposer<double>(grid, std::size_t{1} << 31, 1); }),
              HasSubstr("count limit"));
  if (grid.n_columns() > 1) {
    EXPECT_THAT(message_of<UsageError>([&] { Transposer<double>(grid, grid.column(), 1); }),
                HasSubstr("same problem"));
  }
  Transposer<double> transposer(grid, 6, 2);
  auto transposed = transposer.create_columns_rows_block(3);
  const auto too_wide = transposer.create_linear_algebra_block(3);
  EXPECT_THAT(message_of<UsageError>([&] { transposer.to_columns_rows(transposed, too_wide); }),
              HasSubstr("at most 2 columns"));
}

}  // namespace
}  // namespace sumac::testing
