#include <fmt/format.h>

#include "run/checks.h"
#include "run/parts.h"
#include "run/solve.h"
#include "sumac/solvers/lobpcg.h"

namespace sumac::cli {
namespace {

/// Whether the potential varies, or a wall attracts. No one shift then suits all eigenvalues.
bool needs_moving_shift(const Equation& equation) {
  const auto& terms = equation.reaction_terms;
  const auto potential = terms[0].slope.constant();
  return !potential || (*potential != 0 && !equation.inertia.constant()) ||
         std::any_of(terms.begin() + 1, terms.end(),
                     [](const ReactionTerm& wall) { return wall.slope.min() < 0; });
}

}  // namespace

Solution Solver::eigenpairs(const EigenInput& input, const ProcessGrid& grid, bool is_singular) {
  if (equation_.is_nonlinear())
    input.count_setting.refuse("An eigenproblem must be linear in u, and this equation is not.");
  const auto& layout = equation_.index_map();
  const Vector<double> zero(layout);
  const SolverInput& solver = problem_.solver;
  const double least_potential = equation_.least_decay_rate();
  const bool has_wells = equation_.least_slope() < 0;
  // Multigrid leaves out what is negative, so its shift may follow the eigenvalues. Any other
  // preconditioner needs one that makes the potential positive.
  const bool follows =
      solver.preconditioner == SolverInput::multigrid && needs_moving_shift(equation_);
  const double size = equation_.diameter();
  if (is_singular || follows || least_potential != 0)
    preconditioner_.regularization = 1 / (size * size);

  console_.show_step("Setting up the solver", 0.6);
  const auto problem = ProblemInTime::of(equation_, preconditioner_);
  const auto precondition = [&](double shift) {
    problem->linearize(0, zero, shift);
    return preconditioner_.set_up(problem->jacobian());
  };
  const PreconditionerRef<double> preconditioner =
      precondition(follows ? -std::max(least_potential, 0.0) : -least_potential);
  const OperatorRef<double> K = problem->linearize(0, zero, 0);
  const Operator<double> M = mass_operator(equation_.cells, equation_.inertia.as_factor());

  LOBPCG lobpcg({solver.tolerance, 0, solver.max_iterations});
  lobpcg.monitor = console_.monitor("LOBPCG", solver.tolerance);
  if (follows)
    lobpcg.shift_preconditioner = [&](double shift) {
      // These renew the objects that `preconditioner` and `K` refer to.
      precondition(shift);
      problem->linearize(0, zero, 0);
    };
  EigenResult result = lobpcg.solve(grid, K, M, layout, input.count, preconditioner);
  result.require_success();
  console_.print(result.message());
  results_.eigenvalues = result.eigenvalues;
  results_.linear_iterations = result.iterations;
  for (Vector<double>& mode : result.modes) equation_.distribute_constraints(mode);
  check_eigenpairs(equation_, result, is_singular || has_wells, results_.warnings);
  Vector<double> first = result.modes[0].clone();
  return {std::move(first), 0, {}, std::move(result.modes)};
}

}  // namespace sumac::cli
