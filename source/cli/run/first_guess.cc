#include "run/first_guess.h"

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac::cli {

// About a constant state, the Jacobian is that of a linear diffusion problem with the materials of
// the real one. So it spreads what the boundary values differ from their mean.
int spread_boundary_values(Vector<double>& u, const Equation& equation,
                           const BoundaryValues& boundary_values,
                           const std::function<Linearized(const Vector<double>&)>& linearize,
                           LinearSolver<double>& solver) {
  const LogEvent event("first guess");
  const double largest = u.max_norm();
  if (largest == 0) return 0;
  Vector<double> constant(u.index_map());
  Vector<double> spread(u.index_map());
  constant.fill(1);
  for (const Patch& patch : equation.layout.patches)
    if (patch.input->is_dirichlet) marker_of(equation, patch).apply(0, spread);
  const double mean = u.dot(constant) / spread.dot(constant);
  constant.fill(mean);
  u.fill(mean);
  boundary_values.apply(0, u);
  spread.copy_from(u);
  spread.add(-1, constant);
  if (spread.max_norm() <= 1e-10 * largest) return 0;

  Vector<double> load(u.index_map());
  try {
    const Linearized about = linearize(constant);
    about.jacobian.vmult_plain(load, spread);
    spread.fill(0);
    const int limit = std::min(solver.rule.max_iterations.value_or(1000), 1000);
    const SolverResult result =
        solver.solve(about.jacobian, spread, load, about.preconditioner, {1e-4, 0, limit});
    if (result.converged()) u.add(-1, spread);
    return result.iterations;
  } catch (const SolverError&) {
    return 0;  // The data may be degenerate at the mean, which then stays the guess.
  }
}

}  // namespace sumac::cli
