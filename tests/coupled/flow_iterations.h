#pragma once

#include "sumac/multigrid/flow_preconditioner.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/jacobian.h"
#include "sumac/solvers/gmres.h"
#include "support/testing.h"

namespace sumac::testing {

/// Options under which only the smallest meshes are factorized.
inline MultigridOptions iterative_options() {
  MultigridOptions options;
  options.max_direct_dofs = 100;
  return options;
}

template <int dim>
MixedSpace<dim> flow_space(const Mesh<dim>& mesh, const Dirichlet& walls, int degree = 2) {
  return {FunctionSpace<dim>(mesh, degree, dim, walls), FunctionSpace<dim>(mesh, degree - 1)};
}

/// A force that is neither a gradient nor free of divergence.
template <class Mixed>
Vector<double> stirring(const MatrixFree<Mixed>& matrix_free) {
  constexpr int dim = Mixed::dim;
  const double size = matrix_free.space().mesh().bounding_box().diameter();
  const auto force = coefficient([size](const Point<dim>& x) {
    Point<dim> f;
    for (int d = 0; d < dim; ++d) f[d] = std::sin(7 * x[(d + 1) % dim] / size) + x[d] / size;
    return f;
  });
  auto b = matrix_free.create_vector();
  b.block(0).copy_from(load_vector(matrix_free.template field<0>(), load(force)));
  return b;
}

/// The iterations of GMRES(50) for `stirring`, to 1e-8. It also checks that the velocity is free of
/// divergence, which the residual's norm may hide.
template <class Mixed>
int iterations_with(const MatrixFree<Mixed>& matrix_free, const Operator<double>& A,
                    const FlowPreconditioner& preconditioner) {
  GMRES<double> gmres({/*relative_tolerance=*/1e-8});
  gmres.restart = 50;
  gmres.flexible = true;
  gmres.rule.max_iterations = 300;
  const auto b = stirring(matrix_free);
  auto x = matrix_free.create_vector();
  const SolverResult result = gmres.solve(A, x, b, preconditioner);
  EXPECT_TRUE(result.converged()) << result.message();

  auto product = matrix_free.create_vector();
  matrix_free.zero_constrained(x);
  A.vmult(product, x);
  const double divergence = product.block(1).max_norm();
  auto rough = x.clone();
  rough.block(0).fill(x.block(0).max_norm());
  matrix_free.zero_constrained(rough);
  A.vmult(product, rough);
  EXPECT_LE(divergence, 1e-5 * product.block(1).max_norm());
  return result.iterations;
}

template <class Mixed, class... Forms>
int flow_iterations(const MatrixFree<Mixed>& matrix_free, const Forms&... forms) {
  const FlowPreconditioner preconditioner(iterative_options(), matrix_free, forms...);
  EXPECT_FALSE(preconditioner.is_direct());
  return iterations_with(matrix_free, Operator(matrix_free, forms...), preconditioner);
}

}  // namespace sumac::testing
