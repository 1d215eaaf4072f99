#pragma once

#include "run/problems.h"
#include "run/report.h"
#include "sumac/solvers/linear_solver.h"

namespace sumac {
class ProcessGrid;
}

namespace sumac::cli {

struct Solution {
  /// The first mode of an eigenproblem.
  Vector<double> u;
  double time = 0;
  /// The difference quotient of the last step, or for elasticity the acceleration.
  std::optional<Vector<double>> rate;
  std::vector<Vector<double>> modes;
};

/// Solves a problem on one space, and counts the iterations in `results`. All calls are collective,
/// and throw a SolverError if they fail.
class Solver {
 public:
  /// Sees the state at the start of time, and after each step.
  using Observer = std::function<void(std::int64_t step, double time, const Vector<double>& u)>;

  Solver(Equation& equation, Console& console, Results& results);

  Solution steady();
  Solution in_time(const TimeInput& input, const Observer& observe);
  Solution eigenpairs(const EigenInput& input, const ProcessGrid& grid, bool is_singular);

 private:
  Solution nonlinear();
  Vector<double> initial_state(double time, const BoundaryValues& boundary_values) const;
  /// `show` sees its residuals.
  std::unique_ptr<LinearSolver<double>> make_linear_solver(const Monitor& show = {});
  void note_fallback();

  const Problem& problem_;
  Console& console_;
  Results& results_;
  Equation& equation_;
  Preconditioner preconditioner_;
};

}  // namespace sumac::cli
