// Spaces from DoFHandlers with FE_DGQ.

#include "discontinuous/matrix_checks.h"
#include "support/user_discontinuous.h"

namespace sumac::testing::face_matrices {
namespace {

using DiscontinuousCubesFromDealii = ::testing::TestWithParam<int>;

TEST_P(DiscontinuousCubesFromDealii, GiveTheAssembledMatrix) {
  for (const int refined : {-1, 0, 1}) {
    SCOPED_TRACE("refined cube " + std::to_string(refined));
    with_turned_cubes_from_dealii({GetParam(), refined, /*is_distributed=*/true},
                                  [](const auto& given) { expect_general_form<Cubic3D>(given); });
  }
}

INSTANTIATE_TEST_SUITE_P(EachOrientation, DiscontinuousCubesFromDealii, ::testing::Range(0, 8));

TEST(DiscontinuousDofHandlers, JoinPeriodicSidesThatHang) {
  for (const bool is_distributed : {false, true})
    with_periodic_square_from_dealii(is_distributed, [](const auto& given) {
      expect_general_form<OverintegratedPair2D>(given);
    });
}

TEST(DiscontinuousDofHandlers, MixWithContinuousFields) {
  for (const bool is_distributed : {false, true})
    with_mixed_square_from_dealii(is_distributed,
                                  [](const auto& given) { expect_mixed_form(given); });
}

}  // namespace
}  // namespace sumac::testing::face_matrices
