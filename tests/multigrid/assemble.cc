#include "sumac/multigrid/assemble.h"

#include <numeric>

#include "multigrid/matrix_checks.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/jacobian.h"
#include "support/kernels.h"
#include "support/operator_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// A law whose Jacobian couples the components, and is not symmetric.
struct Swirl {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    return (1 + u[0] * u[0]) * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    return grad_u * u;
  }
};

TEST(Assemble, EqualsStockFormsAndKernelsOnTheLadder) {
  for (const auto& name : ladder_names(2)) {
    SCOPED_TRACE(name);
    const auto mesh = ladder_mesh<2>(name);
    for (const Dirichlet& held : {Dirichlet(), dirichlet_everywhere()}) {
      const MatrixFree<Element<2, 2>> matrix_free({mesh, 2, held});
      const auto k = coefficient([](const Point<2>& x) { return 2 + std::sin(x[0]); });
      expect_matrix_equals_vmult(Operator(matrix_free, helmholtz(1.0, 3.0)));
      expect_matrix_equals_vmult(Operator(matrix_free, cell_term(HelmholtzKernel{2}, k),
                                          boundary_term({}, RobinKernel{}, k)));
    }
  }
}

TEST(Assemble, KeepsARowForADofThatNoTermReaches) {
  const MatrixFree<Element<2, 2>> matrix_free({ladder_mesh<2>("hanging"), 2});
  const auto one = coefficient([](const Point<2>& /*x*/) { return 1.0; });
  expect_matrix_equals_vmult(Operator(matrix_free, boundary_term({"xmax"}, RobinKernel{}, one)));
}

TEST(Assemble, EqualsTheJacobianOfAVectorLaw) {
  for (const char* name : {"hanging_curved", "periodic", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const MatrixFree<Element<2, 1, 2>> matrix_free(
        {ladder_mesh<2>(name), 1, 2, dirichlet_everywhere({1})});
    const auto& map = matrix_free.space().index_map();
    const Vector<double> state = to_device<double>(map, noise(*map, 2));
    expect_matrix_equals_vmult(Operator(matrix_free, jacobian(physics(Swirl{}), state)));
  }
}

TEST(Assemble, EqualsAStockFormOnPeriodicTetrahedra) {
  auto mesh = simplex_box<3>(2);
  mesh.make_periodic("ymin", "ymax");
  const MatrixFree<SimplexElement<3, 2>> matrix_free({mesh, 2, dirichlet({"xmin"})});
  expect_matrix_equals_vmult(Operator(matrix_free, helmholtz(1.0, 3.0)));
}

TEST(Assemble, GivesAMassMatrixThatSumsToTheArea) {
  const MatrixFree<Element<2, 2>> matrix_free({Mesh<2>::box({0, 0}, {2, 3}, {3, 1}), 2});
  const CsrMatrix matrix = assemble(Operator(matrix_free, helmholtz(0.0, 1.0)));
  const double sum = std::accumulate(matrix.values.begin(), matrix.values.end(), 0.0);
  EXPECT_NEAR(mpi::sum(MPI_COMM_WORLD, sum), 6, 1e-13);
  // Three cells of nine nodes, of which two pairs share three.
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, 1.0 * matrix.values.size()), 3 * 81 - 2 * 9);
}

TEST(FactorizationCost, IsKnownBeforeTheAssemblyAndThenInFull) {
  const MatrixFree<Element<2, 2>> matrix_free({Mesh<2>::box({0, 0}, {1, 1}, {4, 4}), 2});
  const Operator A(matrix_free, helmholtz(1.0, 3.0));
  std::vector<FactorizationCost> costs;
  const DirectSolver direct(A, {}, [&](const FactorizationCost& cost) { costs.push_back(cost); });
  ASSERT_EQ(costs.size(), 2);
  EXPECT_EQ(costs[0].n_cell_entries, 16 * 81);
  EXPECT_EQ(costs[0].flops, 0);
  EXPECT_GT(costs[1].flops, 81);
  EXPECT_GE(costs[1].bytes, costs[0].bytes);
  const auto give_up = [](const FactorizationCost& cost) {
    if (cost.flops > 0) throw InputError("Too dear.");
  };
  EXPECT_THROW(DirectSolver(A, {}, give_up), InputError);
}

}  // namespace
}  // namespace sumac::testing
