#include "space/block_equations.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace sumac::detail {
namespace {

using IntegerRows = std::vector<std::vector<std::int64_t>>;

/// The rank, by elimination modulo a large prime, which has no rounding.
std::size_t exact_rank(IntegerRows rows) {
  constexpr std::int64_t prime = 1'000'000'007;
  std::size_t rank = 0;
  while (!rows.empty()) {
    const auto last = std::move(rows.back());
    rows.pop_back();
    const auto pivot = std::find_if(last.begin(), last.end(), [](auto x) { return x != 0; });
    if (pivot == last.end()) continue;
    ++rank;
    for (auto& row : rows) {
      const std::int64_t factor = row[pivot - last.begin()];
      for (std::size_t j = 0; j < row.size(); ++j)
        row[j] = (*pivot * row[j] - factor * last[j]) % prime;
    }
  }
  return rank;
}

TEST(BlockEquations, FindsAFreeBlockExactlyIfThereIsOne) {
  constexpr std::size_t block_size = 3;
  constexpr int n_trials = 1000;
  std::mt19937 random(1);
  const auto random_row = [&] {
    BlockEquations::Row row(block_size);
    for (double& entry : row) entry = static_cast<int>(random() % 3) - 1;
    return row;
  };

  int n_regular = 0;
  for (int trial = 0; trial < n_trials; ++trial) {
    const std::size_t n_blocks = 1 + trial % 8;
    const std::size_t n_unknowns = n_blocks * block_size;
    BlockEquations equations(n_blocks, block_size);
    IntegerRows dense(n_unknowns + random() % 6, std::vector<std::int64_t>(n_unknowns));
    for (auto& dense_row : dense) {
      const std::size_t a = random() % n_blocks;
      const std::size_t b = random() % n_blocks;
      const auto row_a = random_row();
      const auto row_b = random_row();
      equations.add(a, row_a, b, row_b);
      for (std::size_t i = 0; i < block_size; ++i) {
        dense_row[a * block_size + i] += static_cast<std::int64_t>(row_a[i]);
        dense_row[b * block_size + i] -= static_cast<std::int64_t>(row_b[i]);
      }
    }

    const std::size_t rank = exact_rank(dense);
    const auto block = std::move(equations).find_free_block();
    ASSERT_EQ(block.has_value(), rank < n_unknowns) << trial;
    n_regular += !block;
    if (!block) continue;
    // Holding a block that can move removes a solution.
    for (std::size_t i = 0; i < block_size; ++i)
      dense.emplace_back(n_unknowns)[*block * block_size + i] = 1;
    ASSERT_GT(exact_rank(dense), rank) << trial;
  }
  EXPECT_GT(n_regular, n_trials / 10);
  EXPECT_LT(n_regular, n_trials - n_trials / 10);
}

}  // namespace
}  // namespace sumac::detail
