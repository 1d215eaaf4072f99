#pragma once

#include <cmath>
#include <cstdint>

#include "step.h"
#include "sumac/solvers/cg.h"

namespace sumac::detail {

/// Estimates the longest stable step of a scheme from the largest eigenvalue of M^-1 dF/du, and
/// decides when a new estimate is due. An estimate of the eigenvalue errs toward zero.
class Stability {
 public:
  Stability(TimeProblem& problem, const StableReach& reach) : problem_(problem), reach_(reach) {}

  /// False for a scheme that is stable with any step.
  bool has_limit() const { return std::isfinite(reach_.for_real); }

  /// The limit for the state `u`, or infinity if none can be estimated. `step` gives the time
  /// scale.
  double estimate(double time, const Vector<double>& u, double step);

  /// The limit for a step from `u`: the last estimate, or a new one if the limit may have changed.
  double limit_before(const Interval& interval, const Vector<double>& u);

  /// Whether the state at the end of a run deserves an estimate of its own.
  bool may_have_changed() const {
    return seen_.has_grown || (!problem_.is_linear && seen_.is_speeding_up &&
                               seen_.steps >= 2 * seen_.steps_at_estimate);
  }

  /// Counts a step, with the largest change of an entry in it.
  void note_step(double change);

  /// Forgets the steps so far, so that the next one has an estimate. `is_review_due` is what
  /// `may_have_changed` says until then.
  void restart(bool is_review_due) {
    seen_ = {};
    seen_.has_grown = is_review_due;
  }

 private:
  struct Observations {
    double limit = HUGE_VAL;
    std::int64_t steps = 0;
    std::int64_t steps_at_estimate = -1;
    /// An oscillation passes through small changes, so they count by the largest in a window of
    /// steps.
    double largest_in_window = 0;
    /// The least of those maxima since the estimate. A change of `alarm` times that calls for a new
    /// one.
    double calm_change = 0;
    double alarm = 0;
    bool has_grown = false;
    double last_change = 0;
    bool is_speeding_up = false;
  };

  TimeProblem& problem_;
  StableReach reach_;
  WorkVectors<double> work_;
  CG<double> mass_solver_{{1e-4}};
  Observations seen_;
};

}  // namespace sumac::detail
