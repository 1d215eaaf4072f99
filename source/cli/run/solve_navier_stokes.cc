#include <fmt/format.h>

#include "run/solve.h"
#include "sumac/solvers/ramping.h"

namespace sumac::cli {

Solution Solver::navier_stokes(const Vector<double>* saved) {
  const SolverInput& input = problem_.solver;
  const BoundaryValues boundary_values(equation_);
  Vector<double> u = saved ? saved->clone() : equation_.create_state();
  boundary_values.apply(0, u);
  const auto linear_solver = make_linear_solver(watch_steady_solve([&] { return u.clone(); }));

  console_.show_step("Setting up the solver", 0.6);
  const auto problem = SteadyProblem::of(equation_, preconditioner_);
  problem->enclosure = &enclosure_;
  Newton newton(*linear_solver, {input.tolerance, 0, input.max_newton_iterations});
  newton.monitor = show_newton_steps();
  double last_share = 0;
  const auto set_share = [&](double share) {
    last_share = share;
    console_.print(share == 0 ? "Stokes flow, as the first guess:"
                              : fmt::format("With {:.3g}% of the density:", 100 * share));
    equation_.set_convection(share);
    problem->update();
  };
  const NewtonResult result =
      saved ? newton.solve(*problem, u) : solve_by_ramping(newton, *problem, u, set_share);
  count(result, result.converged());
  // Only convection that is too strong makes ramping end between Stokes flow and the full density.
  if (!result.converged() && last_share > 0 && last_share < 1)
    throw SolverError(
        (result.note.empty() ? result.message()
                             : "Newton's method finds no steady flow. " + result.note) +
        " The mesh may be too coarse for this Reynolds number, or the flow may have no steady "
        "state. Refine the mesh, or follow the flow with [time].");
  result.require_success();
  return {std::move(u), 0, {}, {}, enclosure_.is_closed()};
}

}  // namespace sumac::cli
