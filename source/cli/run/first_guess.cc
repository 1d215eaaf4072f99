#include "run/first_guess.h"

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac::cli {

// About a constant state, the Jacobian is that of a linear diffusion problem with the materials of
// the real one. So it spreads what the boundary values differ from their mean.
int spread_boundary_values(Vector<double>& u, BoundaryValues& boundary_values, Jacobian& jacobian,
                           LinearSolver<double>& solver) {
  const LogEvent event("first guess");
  const double largest = u.max_norm();
  if (largest == 0) return 0;
  Vector<double> constant(u.index_map());
  Vector<double> spread(u.index_map());
  constant.fill(1);
  const double mean = u.dot(constant) / boundary_values.count(u);
  constant.fill(mean);
  u.fill(mean);
  boundary_values.apply(0, u);
  spread.copy_from(u);
  spread.add(-1, constant);
  if (spread.max_norm() <= 1e-10 * largest) return 0;

  Vector<double> load(u.index_map());
  try {
    const Operator<double>* J = &jacobian.linearize(0, constant);
    // A reaction that grows could resonate, so the shift takes it out.
    if (const double slope = jacobian.least_slope(); slope < 0)
      J = &jacobian.linearize(0, constant, -slope);
    J->vmult_plain(load, spread);
    spread.fill(0);
    const int limit = std::min(solver.rule.max_iterations.value_or(1000), 1000);
    const SolverResult result =
        solver.solve(*J, spread, load, jacobian.precondition(), {1e-4, 0, limit});
    if (result.converged()) u.add(-1, spread);
    return result.iterations;
  } catch (const SolverError&) {
    return 0;  // The data may be degenerate at the mean, which then stays the guess.
  }
}

}  // namespace sumac::cli
