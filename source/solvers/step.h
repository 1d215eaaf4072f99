#pragma once

#include <algorithm>
#include <cmath>

#include "saved_state.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

struct Interval {
  double begin;
  double end;
  /// `end - begin` up to rounding, but the very same number for equal steps.
  double length;
};

/// A step h is stable while h^order |lambda| is within reach, for each eigenvalue lambda of
/// M^-1 dF/du.
struct StableReach {
  double for_real = HUGE_VAL;
  /// The largest reach over all directions of lambda in the complex plane.
  double widest = HUGE_VAL;
  /// The order of the time derivative in the equation.
  int order = 1;
};

/// Computes single steps of a scheme, and keeps what one step leaves to the next.
class Step {
 public:
  virtual ~Step() = default;

  virtual bool is_explicit() const = 0;
  virtual StableReach stable_reach() const = 0;
  /// The power of the step in the error estimate, or zero without step control.
  virtual int error_order() const { return 0; }

  /// Starts a call of `advance`, and drops the history unless the state is what the last accepted
  /// step gave. A scheme of second order updates `velocity` in each `accept` of that call.
  virtual void resume(double time, const Vector<double>& u, Vector<double>* velocity) = 0;

  /// Computes the state at the interval's end, and leaves `u` alone. Throws a SolverError if it
  /// fails.
  virtual void attempt(const Vector<double>& u, const Interval& interval) = 0;
  /// The error estimate of the last attempt, relative to the tolerances.
  virtual double error(const Vector<double>& /*u*/, const Interval& /*interval*/) { return 0; }
  /// The solution at the end of the last attempt.
  virtual const Vector<double>& attempted() = 0;
  /// Copies the result of the last attempt to `u`.
  virtual void accept(Vector<double>& u, const Interval& interval) = 0;

  /// Null unless the equation is of second order, and has a state.
  virtual const Vector<double>* acceleration() { return nullptr; }

  /// Drops the Jacobian, the preconditioner, and all that earlier solves have left behind.
  virtual void renew_solver() = 0;

  /// Adds the history to `state`. The solution is the user's to save, so a checksum stands for it,
  /// by which the next `resume` tells whether the history still leads to the user's state.
  virtual void save(SolverState& state) = 0;
  /// Gives a new `Step` the saved history of its own scheme, if there is one.
  virtual void restore(SavedState& state) = 0;
};

/// The length of the first step, and without step control that of the longest.
inline double first_step(const TimeOptions& options) {
  return std::min(options.step, options.max_step.value_or(HUGE_VAL));
}

/// The largest difference of two entries. It overlooks NaN. Collective.
double max_distance(const Vector<double>& first, const Vector<double>& second);

}  // namespace sumac::detail
