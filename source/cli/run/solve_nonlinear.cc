#include <fmt/core.h>

#include "run/solve.h"
#include "sumac/solvers/newton.h"

namespace sumac::cli {
namespace {

/// As `Newton` takes it.
struct SteadyProblem {
  void residual(Vector<double>& r, const Vector<double>& u) { equation.residual(r, 0, u); }
  void linearize(const Vector<double>& u) { matrix = &derivative.linearize(0, u); }
  const Operator<double>& jacobian() const { return *matrix; }
  PreconditionerRef<double> preconditioner() { return derivative.precondition(); }

  Equation& equation;
  Jacobian& derivative;
  const Operator<double>* matrix = nullptr;
};

}  // namespace

Solution Solver::nonlinear() {
  const SolverInput& input = problem_.solver;
  BoundaryValues boundary_values(equation_.layout, *equation_.cells->space);
  Vector<double> u = initial_state(0, boundary_values);
  equation_.move_to(0, u);
  const auto linear_solver = make_linear_solver(console_.monitor("Linear", input.tolerance));

  console_.show_step("Setting up the solver", 0.6);
  SteadyProblem problem{equation_, jacobian_};
  Newton newton(*linear_solver, {input.tolerance, 0, input.max_newton_iterations});
  newton.monitor = [&](int iteration, double residual) {
    console_.print(fmt::format("Newton step {}: residual {:.3e}", iteration, residual));
  };
  try {
    const NewtonResult result = newton.solve(problem, u);
    result.require_success();
    results_.newton_iterations = result.iterations;
    results_.linear_iterations = result.linear_iterations;
    console_.print(result.message());
  } catch (const Error&) {
    // Data that is out of bounds from the start is the better explanation.
    equation_.move_to(0, initial_state(0, boundary_values), true);
    throw;
  }
  equation_.move_to(0, u, true);
  return {std::move(u), 0, {}, {}};
}

}  // namespace sumac::cli
