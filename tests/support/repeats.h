#pragma once

// A run repeats bit for bit on a CPU. A GPU's atomic sums round otherwise each time.

#include <algorithm>
#include <cmath>
#include <vector>

#include "sumac/base/kokkos.h"
#include "testing.h"

namespace sumac::testing {

inline void expect_repeated(const std::vector<double>& values,
                            const std::vector<double>& expected) {
  double size = 0;
  for (const double value : expected) size = std::max(size, std::abs(value));
  EXPECT_THAT(values,
              ::testing::Pointwise(::testing::DoubleNear(on_gpu ? 1e-6 * size : 0), expected));
}

/// Expects equal counts of iterations, except on a GPU, where rounding may change them.
template <class Counts>
void expect_repeated_counts(const Counts& counts, const Counts& expected) {
  EXPECT_TRUE(on_gpu || counts == expected)
      << ::testing::PrintToString(counts) << " in place of " << ::testing::PrintToString(expected);
}

}  // namespace sumac::testing
