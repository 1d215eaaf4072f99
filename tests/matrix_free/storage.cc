// What a GPU stores in forms of its own, as far as any machine can check it.

#include <random>

#include "sumac/matrix_free/detail/compact_row.h"
#include "sumac/operators/helmholtz.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

Tensor<double, 3> stored(const Tensor<double, 3>& row) {
  return detail::CompactRow::of(row).expanded();
}

TEST(CompactRow, KeepsFourteenDigitsOfItsLargestEntryAtAnyScale) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> draw(-1, 1);
  for (int trial = 0; trial < 10000; ++trial) {
    const double scale = std::pow(10.0, 100 * draw(random));
    Tensor<double, 3> row{{draw(random), draw(random), draw(random)}};
    row[trial % 3] = trial % 2 == 0 ? 1 : -1;
    for (int d = 0; d < 3; ++d)
      ASSERT_NEAR(stored(scale * row)[d], scale * row[d], 7.3e-15 * scale);
  }
}

TEST(CompactRow, KeepsZerosAndNumbersBesideAPowerOfTwo) {
  for (const double x : {0.0, 1.0, std::nextafter(1.0, 0.0), std::nextafter(64.0 / 65, 0.0)}) {
    const auto row = stored({{x, 0, -x}});
    EXPECT_NEAR(row[0], x, 7.3e-15 * x);
    EXPECT_EQ(row[1], 0);
    EXPECT_NEAR(row[2], -x, 7.3e-15 * x);
  }
}

TEST(ScatterOrder, HasEachNodeOnce) {
  for (const int degree : {1, 2, 5}) {
    auto nodes = detail::nodes_in_vector_order(degree);
    std::sort(nodes.begin(), nodes.end());
    ASSERT_EQ(nodes.size(), detail::power(degree + 1, 3));
    for (std::size_t i = 0; i < nodes.size(); ++i) ASSERT_EQ(nodes[i], i);
  }
}

// One tile of 18^3 numbers fits into 48 KiB, but not beside what Kokkos keeps for 18^2 threads.
static_assert(detail::shared_memory_of_team(18 * 18) <= 49152 - 8 * (18 * 18 + 2));

#ifdef KOKKOS_ENABLE_CUDA
TEST(SharedMemory, LeavesRoomForKokkos) {
  const MatrixFree<Element<3, 8, 1, 18>> matrix_free(
      FunctionSpace<3>(Mesh<3>::box({0, 0, 0}, {1, 2, 3}, {3, 1, 1}), 8));
  auto ones = matrix_free.create_vector();
  auto integrals = matrix_free.create_vector();
  ones.fill(1);
  Operator(matrix_free, mass(matrix_free.tabulate(constant(2)))).vmult(integrals, ones);
  EXPECT_NEAR(integrals.dot(ones), 12, 1e-11);
}
#endif

}  // namespace
}  // namespace sumac::testing
