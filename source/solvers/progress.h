#pragma once

#include <optional>

#include "sumac/solvers/result.h"

namespace sumac::detail {

/// Counts a solver's iterations, shows them to the monitor and applies the stopping rule.
class Progress {
 public:
  /// Throws if the rule makes no sense. `monitor` must outlive this object.
  Progress(const char* solver, const StoppingRule& rule, int default_limit, const Monitor& monitor);

  /// Says that all residuals from now on are `factor` times the user's. Call it before `start`.
  void set_scale_factor(double factor) { scale_factor_ = factor; }
  /// The relative tolerance refers to `reference`. A residual below `floor` is rounding error.
  void start(double residual, double reference, double floor);
  /// Counts an iteration, and returns whether to go on.
  bool advance(double residual);
  /// Replaces the last residual, an estimate, by the true one, and judges anew.
  void correct(double residual);
  /// Makes the iterations from now on aim at `residual`. `correct` still goes by the rule.
  void aim_at(double residual) { aim_ = residual; }
  void stop(StopReason reason) { reason_ = reason; }
  /// Takes back a success, so that the iterations go on if their limit allows.
  void resume();

  bool running() const { return !reason_; }
  bool converged() const { return reason_ && result().converged(); }
  int iterations() const { return result_.iterations; }
  bool is_at_limit() const { return iterations() >= limit_; }
  double residual() const { return result_.residual; }
  /// The residual that counts as converged.
  double target() const;
  SolverResult result() const;

 private:
  void judge(double aim);

  StoppingRule rule_;
  int limit_;
  const Monitor& monitor_;
  SolverResult result_;
  std::optional<StopReason> reason_;
  double tolerance_ = 0;
  double floor_ = 0;
  double ceiling_ = 0;
  double aim_ = 0;
  double scale_factor_ = 1;
};

}  // namespace sumac::detail
