#include "coupled/matrix_checks.h"
#include "elements/comparison.h"

namespace sumac::testing {
namespace {

template <int dim>
void expect_flow_on_any_elements(const Mesh<dim>& mesh, int degree) {
  const auto space = taylor_hood_space(mesh, degree);
  using Pair = MixedElement<AnyElement<dim, dim>, AnyElement<dim>>;
  expect_flow_matrices(MatrixFree<Pair>(space), CoupledReference<dim>(space));
}

TEST(AnyElementPair, HasTheFlowMatricesOfDealii) {
  if (test_degree < 2) GTEST_SKIP() << "This build has neither degree 2 nor 3.";
  for (const char* name : {"single_cell", "mixed", "hanging_curved"}) {
    SCOPED_TRACE(name);
    expect_flow_on_any_elements(ladder_mesh<2>(name), test_degree);
    expect_flow_on_any_elements(ladder_mesh<3>(name), test_degree);
  }
  if (test_degree > 2) return;  // deal.II has no such simplices.
  expect_flow_on_any_elements(simplex_box<2>(3), test_degree);
  expect_flow_on_any_elements(simplex_box<3>(2), test_degree);
}

}  // namespace
}  // namespace sumac::testing
