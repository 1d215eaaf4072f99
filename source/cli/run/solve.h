#pragma once

#include "run/checkpoints.h"
#include "run/problems.h"
#include "run/report.h"
#include "sumac/solvers/newton.h"

namespace sumac {
class ProcessGrid;
}

namespace sumac::cli {

class Recording;

struct Solution {
  /// The state, or the first mode of an eigenproblem.
  Vector<double> u;
  double time = 0;
  /// The difference quotient of the last step, or for elasticity the acceleration.
  std::optional<Vector<double>> rate;
  std::vector<Vector<double>> modes;
  /// Whether a constant could be added to the pressure. Its mean is then zero.
  bool is_enclosed = false;
};

/// Solves a problem on one space, and counts the iterations in `results`. All calls are collective,
/// and throw a SolverError if they fail. States are in the units of the equation.
class Solver {
 public:
  Solver(Equation& equation, Console& console, Checkpoints& checkpoints, Results& results);

  /// `saved` is null, or a guess from a checkpoint.
  Solution steady(const Vector<double>* saved);
  /// Starts from the checkpoint, if that waits to be loaded. Saves the last step, and those that
  /// are due.
  Solution in_time(const TimeInput& input, Recording& recording);
  Solution eigenpairs(const EigenInput& input, const ProcessGrid& grid, bool is_singular);

 private:
  Solution linear(const Vector<double>* saved);
  Solution nonlinear(const Vector<double>* saved);
  Solution navier_stokes(const Vector<double>* saved);
  Monitor show_newton_steps();
  /// Adds the iterations of a Newton solve to the results. For a solution, also shows its message
  /// and its note.
  void count(const NewtonResult& result, bool is_solution);
  /// A monitor that shows the progress of a steady solve, and saves `iterate()` if a signal cannot
  /// wait longer.
  Monitor watch_steady_solve(const std::function<Vector<double>()>& iterate);
  Vector<double> initial_state(double time, const BoundaryValues& boundary_values) const;
  /// `show` is called with the solver's residuals.
  std::unique_ptr<LinearSolver<double>> make_linear_solver(const Monitor& show = {});
  void note_fallback();

  const Problem& problem_;
  Console& console_;
  Checkpoints& checkpoints_;
  Results& results_;
  Equation& equation_;
  Enclosure enclosure_;
  Preconditioner preconditioner_;
  bool has_noted_fallback_ = false;
};

}  // namespace sumac::cli
