#pragma once

#include "step.h"

namespace sumac::detail {

/// Chooses the length of each step: from its error under step control, and otherwise as long as
/// the options allow and the solves succeed.
class StepController {
 public:
  /// `error_order` is that of the `Step`.
  StepController(const TimeOptions& options, int error_order);

  bool controls_error() const { return error_order_ > 0; }
  /// The longest that the next step may be.
  double limit() const { return limit_; }
  /// The length of the latest interval.
  double length() const { return length_; }

  Interval next_interval(double time, double end);

  /// Empty if a step with this error may stand, and otherwise the factor by which to shorten it.
  std::optional<double> judge(double length, double error);
  /// Plans the retry of a step. Returns false if that would be shorter than `min_step`.
  bool reject(double length, double factor);
  /// Plans the step after an accepted one.
  void accept(double length, double error);

  void save(SolverState& state);
  /// Loads a saved state into a new controller, whose options may differ from the saved run's.
  void restore(const SavedState& state);

 private:
  bool may_force(double error);
  double exponent() const { return 1.0 / error_order_; }

  TimeOptions options_;
  int error_order_;
  double min_step_;
  double limit_;
  double length_ = 0;
  /// The length of the last accepted step, or zero if there is none.
  double accepted_length_ = 0;
  double last_error_ = 1;
  std::int64_t steps_since_rejection_ = 0;
  std::int64_t forced_steps_ = 0;
};

/// Times that differ by less than this differ by rounding alone.
double time_noise(double time, double end);

}  // namespace sumac::detail
