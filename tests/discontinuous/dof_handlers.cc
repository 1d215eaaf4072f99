// Spaces from DoFHandlers with FE_DGQ.

#include "discontinuous/stock_matrices.h"
#include "support/user_discontinuous.h"

namespace sumac::testing::face_matrices {
namespace {

using DiscontinuousCubesFromDealii = ::testing::TestWithParam<int>;

TEST_P(DiscontinuousCubesFromDealii, GiveTheAssembledMatrix) {
  for (const int refined : {-1, 0, 1}) {
    SCOPED_TRACE("refined cube " + std::to_string(refined));
    with_turned_cubes_from_dealii({GetParam(), refined},
                                  [](const auto& given) { expect_general_form<Cubic3D>(given); });
    // Straight cells have paths of their own in the stock form.
    with_turned_cubes_from_dealii(
        {GetParam(), refined, /*is_curved=*/false},
        [](const auto& given) { expect_interior_penalty<Cubic3D>(given); });
  }
}

INSTANTIATE_TEST_SUITE_P(EachOrientation, DiscontinuousCubesFromDealii, ::testing::Range(0, 8));

TEST(DiscontinuousDofHandlers, JoinPeriodicSidesThatHang) {
  for (const bool is_distributed : {false, true})
    with_square_from_dealii({2, is_distributed, /*is_periodic=*/true}, [](const auto& given) {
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
