#pragma once

#include "basis.h"
#include "stage_solver.h"
#include "tableau.h"

namespace sumac::detail {

struct Interval {
  double begin;
  double end;
  /// `end - begin` up to rounding, but the very same number for equal steps.
  double length;
};

/// Computes single steps of a scheme, and keeps what one step leaves to the next.
class Step {
 public:
  Step(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>& solver,
       TimeResult& counts);

  const Tableau& tableau() const { return tableau_; }
  bool estimates_error() const { return estimates_error_; }

  /// Drops the history unless `u` is what the last accepted step gave.
  void resume(const Vector<double>& u);

  /// Computes the state at the interval's end, and leaves `u` alone. Throws a SolverError if it
  /// fails.
  void attempt(const Vector<double>& u, const Interval& interval);
  /// The error estimate of the last attempt, relative to the tolerances.
  double error(const Vector<double>& u, const Interval& interval);
  /// The largest change of an entry in the last attempt.
  double change(const Vector<double>& u);
  /// Copies the result of the last attempt to `u`.
  void accept(Vector<double>& u, const Interval& interval);

 private:
  void runge_kutta(const Vector<double>& u, const Interval& interval);
  void bdf2(const Vector<double>& u, const Interval& interval);
  Vector<double>& slope(std::size_t stage);
  /// x += factor * sum_j weight(j) F_j, over the first `count` stages.
  template <class Weight>
  void add_slopes(Vector<double>& x, double factor, std::size_t count, const Weight& weight);

  TimeProblem& problem_;
  TimeOptions options_;
  Tableau tableau_;
  bool estimates_error_;
  StageSolver stages_;
  WorkVectors<double> work_;
  std::vector<double> weights_;
  Basis<double> terms_;

  /// The length of the step that led to the present state, if that is known.
  std::optional<double> last_length_;
  /// Whether F of the first stage is at hand, from a rejected step or from the last stage before.
  bool has_first_slope_ = false;
  bool has_dependent_nodes_ = false;
  /// The largest magnitude in the last attempt, and in all states before it.
  double attempted_size_ = 0;
  double largest_size_ = 0;
};

}  // namespace sumac::detail
