#include <fmt/core.h>

#include "run/solve.h"
#include "sumac/solvers/lobpcg.h"

namespace sumac::cli {

Solution Solver::eigenpairs(const EigenInput& input, const ProcessGrid& grid, bool is_singular) {
  if (equation_.is_nonlinear())
    input.count_setting.refuse("An eigenproblem must be linear in u, and this equation is not.");
  const auto& layout = equation_.cells->space->index_map;
  const Vector<double> zero(layout);
  equation_.move_to(0, zero);
  // The preconditioner is that of K + shift M, in which no potential is negative.
  const double shift = -std::min(0.0, least_slope(equation_.reaction_terms[0]));
  const double size = Bounds(*equation_.cells->space->mesh, layout->communicator()).diameter();
  if (is_singular || shift > 0) jacobian_.regularization = 1 / (size * size);
  console_.show_step("Setting up the solver", 0.6);
  jacobian_.linearize(0, zero, shift);
  const PreconditionerRef<double> preconditioner = jacobian_.precondition();

  const SolverInput& solver = problem_.solver;
  LOBPCG lobpcg({solver.tolerance, 0, solver.max_iterations});
  lobpcg.monitor = console_.monitor("LOBPCG", solver.tolerance);
  EigenResult result = lobpcg.solve(grid, jacobian_.linearize(0, zero), equation_.mass(), layout,
                                    input.count, preconditioner);
  result.require_success();
  console_.print(result.message());
  results_.eigenvalues = result.eigenvalues;
  results_.linear_iterations = result.iterations;
  Vector<double> first = result.modes[0].clone();
  return {std::move(first), 0, {}, std::move(result.modes)};
}

}  // namespace sumac::cli
