#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/interior_penalty.h"
#include "sumac/solvers/cg.h"
#include "support/operator_checks.h"
#include "support/user_discontinuous.h"

namespace sumac::testing {
namespace {

TEST(DiscontinuousDofHandlers, HaveMultigridUnlessTheyArePeriodic) {
  const auto solve = [](const FaceReference<2>& given) {
    const MatrixFree<DiscontinuousElement<2, 2>> matrix_free(given.fields().front());
    const auto form = interior_penalty_laplace();
    const Multigrid multigrid(matrix_free, form);
    const auto& map = matrix_free.space().index_map();
    auto x = matrix_free.create_vector();
    const SolverResult result = CG<double>().solve(Operator(matrix_free, form), x,
                                                   to_device<double>(map, noise(*map)), multigrid);
    EXPECT_TRUE(result.converged());
    EXPECT_LE(result.iterations, 20);
  };
  with_square_from_dealii({1, /*is_distributed=*/true, /*is_periodic=*/false, /*is_curved=*/false},
                          solve);
  EXPECT_THAT(message_of<UsageError>([&] {
                with_square_from_dealii({1, /*is_distributed=*/true, /*is_periodic=*/true}, solve);
              }),
              ::testing::HasSubstr("periodic"));
}

}  // namespace
}  // namespace sumac::testing
