#include "run/solve.h"

#include <fmt/format.h>

#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"

namespace sumac::cli {

Solver::Solver(Equation& equation, Console& console, Checkpoints& checkpoints, Results& results)
    : problem_(equation.layout.problem),
      console_(console),
      checkpoints_(checkpoints),
      results_(results),
      equation_(equation),
      enclosure_(equation),
      preconditioner_(equation) {}

Vector<double> Solver::initial_state(double time, const BoundaryValues& boundary_values) const {
  Vector<double> u = nodal_values(equation_, problem_.initial, "initial", time);
  boundary_values.apply(time, u);
  if (!problem_.has_pressure) return u;
  Vector<double> state = equation_.create_state();
  state.block(0).copy_from(u);
  return state;
}

std::unique_ptr<LinearSolver<double>> Solver::make_linear_solver(const Monitor& show) {
  const SolverInput& input = problem_.solver;
  const StoppingRule rule{input.tolerance, 0, input.max_iterations};
  const bool is_definite = !problem_.has_pressure && !equation_.is_nonlinear() &&
                           !equation_.jacobian_uses_time() && equation_.least_slope() >= 0;
  // The direct method is CG or GMRES, with the factorization as its preconditioner.
  std::unique_ptr<LinearSolver<double>> solver;
  if (input.method == SolverInput::cg || (input.method != SolverInput::gmres && is_definite)) {
    solver = std::make_unique<CG<double>>(rule);
  } else {
    auto gmres = std::make_unique<GMRES<double>>(rule);
    gmres->restart = input.restart;
    gmres->flexible = input.preconditioner == SolverInput::multigrid;
    solver = std::move(gmres);
  }
  solver->monitor = [this, show](int iteration, double residual) {
    if (show) show(iteration, residual);
    if (!problem_.solver.may_factorize || preconditioner_.fallback.has_turned()) return;
    preconditioner_.fallback.watch(iteration, residual);
    if (preconditioner_.fallback.has_turned()) note_fallback();
  };
  return solver;
}

void Solver::note_fallback() {
  // Each checkpoint makes the preconditioner start as multigrid again.
  if (std::exchange(has_noted_fallback_, true)) return;
  console_.print(
      "Note: Multigrid converges slowly here, so the matrix is factorized. To do that from the "
      "start, set method = direct in [solver].");
}

Monitor Solver::watch_steady_solve(const std::function<Vector<double>()>& iterate) {
  return [this, iterate, show = console_.monitor("Linear", problem_.solver.tolerance)](
             int iteration, double residual) {
    show(iteration, residual);
    if (iteration == 0) checkpoints_.defer_signals();
    // A solve that ends within this many seconds is saved whole.
    constexpr double patience = 0.5;
    if (!checkpoints_.is_requested(patience)) return;
    Vector<double> u = iterate();
    equation_.to_user_units(u);
    const StateSpace& space = equation_.state_space;
    checkpoints_.save(space, {item_on(space, "u", u)}, "the unfinished solve");
  };
}

Monitor Solver::show_newton_steps() {
  return [this](int iteration, double residual) {
    console_.print(fmt::format("Newton step {}: residual {:.3e}", iteration, residual));
  };
}

void Solver::count(const NewtonResult& result, bool is_solution) {
  results_.newton_iterations += result.iterations;
  results_.linear_iterations += result.linear_iterations;
  if (!is_solution) return;
  console_.print(result.message());
  if (!result.note.empty()) results_.warnings.push_back(result.note);
}

Solution Solver::steady(const Vector<double>* saved) {
  enclosure_.refuse_net_flux(0);
  if (!enclosure_.warning().empty()) results_.warnings.push_back(enclosure_.warning());
  if (!equation_.is_nonlinear()) return linear(saved);
  const auto solve_from = [&](const Vector<double>* guess) {
    return problem_.is_flow ? navier_stokes(guess) : nonlinear(guess);
  };
  if (!saved) return solve_from(nullptr);
  try {
    return solve_from(saved);
  } catch (const SolverError&) {
    console_.print("Note: The checkpoint leads to no sure solution, so the solve starts anew.");
    return solve_from(nullptr);
  }
}

Solution Solver::linear(const Vector<double>* saved) {
  const SolverInput& input = problem_.solver;
  const BoundaryValues boundary_values(equation_);
  Vector<double> u = initial_state(0, boundary_values);
  Vector<double> correction(u.index_map());
  const auto linear_solver = make_linear_solver(watch_steady_solve([&] {
    Vector<double> iterate = u.clone();
    iterate.add(-1, correction);
    return iterate;
  }));

  console_.show_step("Setting up the solver", 0.6);
  // The tolerance refers to the right-hand side, so a guess must not be part of that.
  Vector<double> r(u.index_map());
  if (!problem_.initial.empty()) {
    u.fill(0);
    boundary_values.apply(0, u);
  }
  if (saved) {
    correction.add(-1, *saved);
    equation_.zero_constrained(correction);
  }
  const auto problem = SteadyProblem::of(equation_, preconditioner_);
  problem->enclosure = &enclosure_;
  problem->residual(r, u);
  problem->linearize(u);
  const Operator<double>& A = problem->jacobian();
  const PreconditionerRef<double> preconditioner = problem->preconditioner();
  SolverResult result = linear_solver->solve(A, correction, r, preconditioner);
  const bool has_broken_down = !result.converged() && result.reason != StopReason::iteration_limit;
  if (has_broken_down && input.may_factorize && preconditioner_.fallback.turn_after_failure()) {
    note_fallback();
    const int spent = result.iterations;
    correction.fill(0);
    result = linear_solver->solve(A, correction, r, preconditioner);
    result.iterations += spent;
  }
  result.require_success();
  u.add(-1, correction);
  console_.print(result.message());
  if (!result.note.empty()) results_.warnings.push_back(result.note);
  results_.linear_iterations = result.iterations;
  return {std::move(u), 0, {}, {}, enclosure_.is_closed()};
}

}  // namespace sumac::cli
