#include "coupled/matrix_checks.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/solvers/cg.h"

namespace sumac::testing {
namespace {

TEST(CoupledDofHandlers, GiveTheMatricesOfDealii) {
  for (const UserFields fields :
       {UserFields::two_dof_handlers, UserFields::one_dof_handler, UserFields::nested_system})
    for (const bool is_distributed : {false, true})
      with_flow_from_dealii(fields, is_distributed, [&](const CoupledReference<2>& reference) {
        MatrixFreeOptions options;
        options.use_coloring = fields == UserFields::nested_system;
        expect_flow_matrices(MatrixFree<TaylorHood<2>>(reference.space(), options), reference);
      });
}

TEST(CoupledDofHandlers, HaveMultigridOnTheVelocity) {
  for (const UserFields fields : {UserFields::two_dof_handlers, UserFields::one_dof_handler})
    with_flow_from_dealii(fields, /*is_distributed=*/true, [](const CoupledReference<2>& given) {
      const MatrixFree<TaylorHood<2>> matrix_free(given.space());
      const auto velocity = matrix_free.field<0>();
      const Multigrid multigrid(velocity, laplace());
      const auto b = random_state(given.space().index_map());
      auto x = matrix_free.create_vector();
      const SolverResult result =
          CG<double>().solve(Operator(velocity, laplace()), x.block(0), b.block(0), multigrid);
      EXPECT_TRUE(result.converged());
      EXPECT_LE(result.iterations, 15);
    });
}

}  // namespace
}  // namespace sumac::testing
