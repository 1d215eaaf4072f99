#pragma once

#include "harness.h"
#include "sumac/solvers/linear_solver.h"

namespace sumac::bench {

struct TimedSolves {
  int iterations;
  /// The first solve also allocates the work vectors, which the median leaves out.
  double first_seconds;
  double median_seconds;
};

/// Solves A x = b three times, each from zero. Throws if a solve fails.
inline TimedSolves time_solves(LinearSolver<double>& solver, OperatorRef<double> A,
                               Vector<double>& x, const Vector<double>& b,
                               PreconditionerRef<double> preconditioner) {
  SolverResult result;
  std::array<double, 3> samples{};
  for (double& seconds : samples) {
    x.fill(0);
    const Stopwatch solve;
    result = solver.solve(A, x, b, preconditioner);
    seconds = solve.seconds();
    result.require_success();
  }
  const double first_seconds = samples[0];
  std::sort(samples.begin(), samples.end());
  return {result.iterations, first_seconds, samples[1]};
}

}  // namespace sumac::bench
