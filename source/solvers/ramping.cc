#include "sumac/solvers/ramping.h"

#include <fmt/format.h>

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac {
namespace {

/// Newton counts as converging if it lowers the residual this much within so many steps.
constexpr double trial_tolerance = 1e-3;
constexpr int trial_steps = 8;
constexpr int default_newton_steps = 50;

/// Increments below this part of the share mean that the solutions turn back, or branch.
constexpr double least_increment = 0.01;
constexpr int max_trials = 60;

/// Runs Newton with rules of its own, and sums the counts. It restores the user's rule at its end.
class RampSolves {
 public:
  RampSolves(Newton& newton, const std::function<NewtonResult()>& solve)
      : newton_(newton), solve_(solve), rule_(newton.rule) {}
  RampSolves(const RampSolves&) = delete;
  RampSolves& operator=(const RampSolves&) = delete;
  ~RampSolves() { newton_.rule = rule_; }

  bool converges_fully() { return converges(rule_); }

  bool converges_roughly() {
    StoppingRule rough = rule_;
    rough.relative_tolerance = std::max(rule_.relative_tolerance, trial_tolerance);
    rough.max_iterations = std::min(rule_.max_iterations.value_or(trial_steps), trial_steps);
    rough.check_correction = false;
    const bool has_converged = converges(rough);
    if (!reference_ && std::isfinite(total.initial_residual)) reference_ = total.initial_residual;
    return has_converged;
  }

  /// Whether a trial met the user's own, lower iteration limit, which is a request to stop early.
  bool was_cut_short() const { return met_limit_below(trial_steps); }
  /// Whether a full solve met an iteration limit below Newton's default.
  bool was_cut_short_at_end() const { return met_limit_below(default_newton_steps); }

  NewtonResult total;

 private:
  bool met_limit_below(int steps) const {
    return total.reason == StopReason::iteration_limit &&
           rule_.max_iterations.value_or(steps) < steps;
  }

  bool converges(StoppingRule rule) {
    rule.absolute_tolerance =
        std::max(rule.absolute_tolerance, rule_.relative_tolerance * reference_.value_or(0));
    newton_.rule = rule;
    NewtonResult result = solve_();
    result.initial_residual = reference_.value_or(result.initial_residual);
    result.iterations += total.iterations;
    result.linear_iterations += total.linear_iterations;
    total = result;
    return total.converged();
  }

  Newton& newton_;
  const std::function<NewtonResult()>& solve_;
  StoppingRule rule_;
  /// The residual at which the first trial has started.
  std::optional<double> reference_;
};

}  // namespace

NewtonResult detail::ramp(Newton& newton, Vector<double>& u,
                          const std::function<void(double)>& set_share,
                          const std::function<NewtonResult()>& solve) {
  const LogEvent event("continuation");
  RampSolves solves(newton, solve);
  set_share(0);
  // Even a small error may be all of what the share acts on, as in a fluid at rest under gravity.
  if (!solves.converges_fully()) return solves.total;

  Vector<double> last = u.clone();
  double reached = 0;
  double increment = 1;
  for (int trial = 0; trial < max_trials && increment > least_increment * reached; ++trial) {
    const double share = std::min(reached + increment, 1.0);
    const int steps_before = solves.total.iterations;
    set_share(share);
    bool has_converged = solves.converges_roughly();
    if (has_converged && share == 1) {
      // A small residual may still be far from a root, as beside a fold.
      if (solves.converges_fully() || solves.was_cut_short_at_end()) return solves.total;
      has_converged = false;
    }
    if (!has_converged) {
      if (solves.was_cut_short() || solves.total.reason == StopReason::incompatible_data)
        return solves.total;
      u.copy_from(last);
      // A first share may have to be tiny, which halving would take long to find.
      increment = (share - reached) / (reached == 0 && share < 1 ? 4 : 2);
      continue;
    }
    last.copy_from(u);
    reached = share;
    if (2 * (solves.total.iterations - steps_before) <= trial_steps) increment *= 2;
  }
  set_share(reached);
  NewtonResult result = solves.total;
  if (result.converged()) result.reason = StopReason::iteration_limit;
  result.note = fmt::format("Ramping got no further than a share of {:.3g}.", reached);
  return result;
}

}  // namespace sumac
