// The code that doc/physics.md quotes for AnyElement.

#include "sumac/sumac.h"

void solve_at_any_degree(const sumac::Mesh<3>& mesh, int degree) {
  const sumac::FunctionSpace<3> space(mesh, degree, sumac::dirichlet_everywhere());
  const sumac::MatrixFree<sumac::AnyElement<3>> matrix_free(space);

  const sumac::Operator A(matrix_free, sumac::laplace());
  const sumac::Multigrid multigrid(matrix_free, sumac::laplace());
  const auto b = sumac::load_vector(matrix_free, sumac::load(1));

  auto u = matrix_free.create_vector();
  sumac::CG().solve(A, u, b, multigrid).require_success();
}
