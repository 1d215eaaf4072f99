// Pseudo-transient continuation: linearized backward Euler steps toward the steady state.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "correction_gauge.h"
#include "sumac/base/log.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_problem.h"

namespace sumac {
namespace {

/// F(time, u) = 0 as `Newton` takes it.
struct SteadyState {
  void residual(Vector<double>& r, const Vector<double>& u) { problem.residual(r, time, u); }
  void linearize(const Vector<double>& u) { matrix.emplace(problem.linearize(time, u, 0)); }
  OperatorRef<double> jacobian() const { return *matrix; }
  PreconditionerRef<double> preconditioner() { return problem.set_up_preconditioner(); }

  TimeProblem& problem;
  double time;
  std::optional<OperatorRef<double>> matrix = std::nullopt;
};

/// Takes steps (shift M + dF/du) s = F, and fits the shift, which is the inverse of a time step, so
/// that the linearization holds over each. Accuracy in time does not matter.
class Relaxation {
 public:
  Relaxation(TimeProblem& problem, double time, LinearSolver<double>& solver, Vector<double>& u)
      : problem_(problem), time_(time), solver_(solver), null_modes_(solver.null_space), u_(u) {
    work_.use(u.index_map());
    problem.residual(work_[r], time, u);
    problem.mass(work_[mass_offset], work_[step]);
    work_[step].fill(1);
    apply_mass(work_[defect], work_[step]);
    for (int i = 0; i < u.n_blocks(); ++i)
      if (work_[defect].block(i).max_norm() == 0) massless_fields_.push_back(i);

    // The first step is meant to change u by its own size. A zero has none, so any size must do.
    work_[step].copy_from(u);
    drop_massless_fields(work_[step]);
    const double size = work_[step].max_norm();
    work_[step].fill(size > 0 ? size : 1);
    apply_mass(work_[defect], work_[step]);
    const double force = moving_norm(work_[r]);
    shift_ = (force > 0 ? force : residual()) / work_[defect].l2_norm();
  }

  double residual() { return work_[r].l2_norm(); }
  /// The inverse of the time step. At the start it is zero if F is, and not finite if F is not.
  double shift() const { return shift_; }

  /// Tries a step, and counts it. Returns the share of F that is left, or one if the step was
  /// rejected.
  double try_step(NewtonResult& counts) {
    ++counts.iterations;
    Outcome outcome;
    try {
      outcome = compute_step(counts);
    } catch (const SolverError&) {
      outcome = {};  // A shorter step has a better conditioned matrix.
    }
    const bool is_good = outcome.nonlinearity <= 0.5;
    const double longest = !is_good ? 0.5 : was_good_ ? 100 : 2;
    const double wish =
        std::isnan(outcome.nonlinearity) ? 0 : std::sqrt(0.2 / outcome.nonlinearity);
    shift_ /= std::clamp(wish, 0.01, longest);
    was_good_ = is_good;
    if (!is_good) return 1;
    u_.copy_from(work_[trial]);
    work_[r].swap(work_[trial_r]);
    // The first step mostly solves the equations without a time derivative, which the shift does
    // not damp. So its gain is no sign of a steady state.
    const bool has_moved = std::exchange(has_moved_, true);
    return has_moved || massless_fields_.empty() ? outcome.remainder : 1;
  }

 private:
  enum Slot { r, step, trial, trial_r, defect, row_sizes, correction, mass_offset };

  /// The result of a trial step. Both numbers are relative to F before the step.
  struct Outcome {
    /// The error of the linearization.
    double nonlinearity = 20;
    double remainder = 1;
  };

  /// dst = M change, without the part that the offsets of constraints add.
  void apply_mass(Vector<double>& dst, const Vector<double>& change) {
    problem_.mass(dst, change);
    dst.add(-1, work_[mass_offset]);
  }

  /// Removes the excess of each free constant. A declared null space stays in F, since the shift
  /// makes the matrix regular.
  void balance(Vector<double>& residual) const {
    if (null_modes_.has_constants()) null_modes_.remove_from_residual(residual);
  }

  /// A pressure jumps to whatever its constraint needs, so its change says nothing of a step.
  void drop_massless_fields(Vector<double>& change) const {
    for (const int field : massless_fields_) change.block(field).fill(0);
  }

  /// The l2 norm of the fields that have a time derivative.
  double moving_norm(const Vector<double>& vector) {
    if (massless_fields_.empty()) return vector.l2_norm();
    work_[correction].copy_from(vector);
    drop_massless_fields(work_[correction]);
    return work_[correction].l2_norm();
  }

  /// s . J s for the step s. It is negative if the step is longer than the time in which a mode
  /// grows, and so would go against the evolution in time.
  double curvature(OperatorRef<double> J) {
    if (massless_fields_.empty()) return work_[step].dot(work_[r]);
    work_[trial].copy_from(work_[step]);
    drop_massless_fields(work_[trial]);
    J.vmult(work_[defect], work_[trial]);
    return work_[trial].dot(work_[defect]);
  }

  Outcome compute_step(NewtonResult& counts) {
    const OperatorRef<double> J = problem_.linearize(time_, u_, shift_);
    const PreconditionerRef<double> P = problem_.set_up_preconditioner();
    null_modes_.follow(J);
    balance(work_[r]);
    // If a system needs many iterations, it is cheaper to give up and raise the shift.
    const int limit =
        std::min(solver_.rule.max_iterations.value_or(iteration_cap_), iteration_cap_);
    work_[step].fill(0);
    const SolverResult linear = solver_.solve(J, work_[step], work_[r], P, {1e-4, 0, limit});
    counts.linear_iterations += linear.iterations;
    linear.require_success();
    const bool is_slow_by_nature = P.is_identity() || P.inverse_diagonal() != nullptr;
    if (!is_slow_by_nature) iteration_cap_ = std::max(40, 3 * linear.iterations);
    J.copy_constrained(work_[step], work_[r]);
    if (curvature(J) < 0) return {};
    const detail::CorrectionGauge gauge_all(J, P, null_modes_, work_[row_sizes], work_[correction],
                                            work_[defect]);
    const auto gauge = [&](const Vector<double>& rows) {
      const double norm = gauge_all(rows);
      return massless_fields_.empty() ? norm : moving_norm(work_[correction]);
    };
    const double rounding = 1e-10 * moving_norm(u_);
    const double before = gauge(work_[r]) + rounding;

    work_[trial].copy_from(u_);
    work_[trial].add(-1, work_[step]);
    problem_.residual(work_[trial_r], time_, work_[trial]);
    balance(work_[trial_r]);
    if (!std::isfinite(work_[trial_r].l2_norm())) return {HUGE_VAL};
    apply_mass(work_[defect], work_[step]);
    work_[defect].scale_and_add(-shift_, 1, work_[trial_r]);
    return {gauge(work_[defect]) / before, (gauge(work_[trial_r]) + rounding) / before};
  }

  TimeProblem& problem_;
  double time_;
  LinearSolver<double>& solver_;
  detail::NullModes<double> null_modes_;
  Vector<double>& u_;
  detail::WorkVectors<double> work_;
  double shift_;
  /// The blocks that have no time derivative.
  std::vector<int> massless_fields_;
  bool has_moved_ = false;
  bool was_good_ = true;
  /// The most iterations for the next linear solve.
  int iteration_cap_ = 1000;
};

}  // namespace

NewtonResult Newton::solve_by_continuation(TimeProblem& problem, Vector<double>& u, double time) {
  const LogEvent event("continuation");
  SteadyState steady{problem, time};
  Relaxation relaxation(problem, time, *linear_solver_, u);
  if (!std::isnormal(relaxation.shift())) return solve(steady, u);

  NewtonResult total;
  total.solver = "Continuation";
  total.initial_residual = relaxation.residual();
  const double max_steps = 4.0 * rule.max_iterations.value_or(50);
  constexpr int max_attempts = 4;
  Vector<double> candidate(u.index_map());
  for (int steps = 0, attempts = 0; steps < max_steps && attempts < max_attempts; ++steps) {
    const bool is_near = relaxation.try_step(total) < 0.1;  // The shift hardly damps the step.
    const bool is_last_chance =
        steps + 1 >= max_steps && relaxation.residual() < total.initial_residual;
    if (!is_near && !is_last_chance) continue;
    ++attempts;
    candidate.copy_from(u);
    const NewtonResult result = solve(steady, candidate);
    total.iterations += result.iterations;
    total.linear_iterations += result.linear_iterations;
    total.reason = result.reason;
    total.note = result.note;
    if (result.reason == StopReason::incompatible_data) break;
    if (!result.converged()) continue;
    u.copy_from(candidate);
    total.residual = result.residual;
    return total;
  }
  total.residual = relaxation.residual();
  return total;
}

}  // namespace sumac
