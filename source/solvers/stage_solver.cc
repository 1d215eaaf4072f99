#include "stage_solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "correction_gauge.h"
#include "row_sizes.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

enum StageWork { work_residual, work_correction, work_stage_mass, work_row_sizes, work_guess };

/// A preconditioner serves shifts that differ from its own by up to this factor.
constexpr double shift_leeway = 1.25;

/// After so many failures in a row, the equation likely has no solution, and continuation stops.
constexpr int max_failed_continuations = 3;

}  // namespace

/// The equation of the present stage, as the F of a problem for continuation.
class StageSolver::StageInPseudoTime final : public TimeProblem {
 public:
  explicit StageInPseudoTime(StageSolver& stage) : stage_(stage), real_(stage.problem_) {}

  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    stage_.residual(r, u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { real_.mass(m, u); }
  MassMatrix mass_matrix() override { return real_.mass_matrix(); }
  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override {
    return real_.linearize(time, u, stage_.shift_ + shift);
  }
  PreconditionerRef<double> set_up_preconditioner() override {
    return real_.set_up_preconditioner();
  }

 private:
  StageSolver& stage_;
  TimeProblem& real_;
};

StageSolver::StageSolver(TimeProblem& problem, LinearSolver<double>* solver,
                         int max_newton_iterations, TimeResult& counts)
    : problem_(problem),
      given_solver_(solver),
      solver_(solver ? solver : &cg_),
      newton_(*solver_),
      counts_(counts) {
  gmres_.flexible = true;
  newton_.rule.max_iterations = max_newton_iterations;
  newton_.monitor = [this](int iteration, double residual) { watch_newton(iteration, residual); };
}

void StageSolver::evaluate(Vector<double>& r, double time, const Vector<double>& u) {
  const LogEvent event("time residual");
  problem_.residual(r, time, u);
}

void StageSolver::invert_mass(Vector<double>& x, const Vector<double>& b) {
  const LogEvent event("mass solve");
  const TimeProblem::MassMatrix mass = problem_.mass_matrix();
  if (mass.is_diagonal) return mass.preconditioner.vmult(x, b);
  x.fill(0);
  LinearSolver<double>& solver = given_solver_ ? *given_solver_ : cg_;
  count_and_check(solver.solve(mass.matrix, x, b, mass.preconditioner));
  mass.matrix.copy_constrained(x, b);  // The offsets of constraints are no part of a change.
}

void StageSolver::solve(Vector<double>& u, double time, double weight,
                        const Vector<double>& known) {
  work_.use(u.index_map());
  known_ = &known;
  problem_.set_dirichlet_values(time, u);
  if (weight == 0) return solve_with_mass(u);
  if (!given_solver_ && u.n_blocks() > 1 && solver_ != &gmres_) use_solver(gmres_);
  time_ = time;
  shift_ = 1 / weight;
  if (!problem_.is_linear || !solve_linear(u)) solve_nonlinear(u);
}

void StageSolver::complete(Vector<double>& u) {
  // A problem for implicit schemes need not have a mass matrix to offer.
  if (shift_ == 0) return problem_.mass_matrix().matrix.complete(u);
  if (jacobian_) jacobian_->complete(u);  // Otherwise continuation has done it.
}

void StageSolver::forget_linearization() {
  jacobian_.reset();
  preconditioner_.reset();
}

void StageSolver::renew() {
  forget_linearization();
  failed_continuations_ = 0;
}

void StageSolver::residual(Vector<double>& r, const Vector<double>& u) {
  Vector<double>& excess = work_[work_stage_mass];
  problem_.mass(excess, u);
  excess.add(-1, *known_);
  evaluate(r, time_, u);
  r.add(shift_, excess);
}

void StageSolver::linearize(const Vector<double>& u) {
  {
    const LogEvent event("stage Jacobian");
    jacobian_.emplace(problem_.linearize(time_, u, shift_));
    shift_of_jacobian_ = shift_;
    has_row_sizes_ = false;
  }
  if (preconditioner_ && std::max(shift_, shift_of_preconditioner_) <=
                             shift_leeway * std::min(shift_, shift_of_preconditioner_))
    return;
  const LogEvent event("stage preconditioner");
  preconditioner_.reset();  // The problem may free the old one, and then throw.
  preconditioner_.emplace(problem_.set_up_preconditioner());
  shift_of_preconditioner_ = shift_;
  iterations_when_fresh_.reset();
}

void StageSolver::use_solver(LinearSolver<double>& solver) {
  Newton newton(solver, newton_.rule);
  newton.monitor = newton_.monitor;
  newton_ = std::move(newton);
  solver_ = &solver;
}

void StageSolver::count_and_check(const SolverResult& result) {
  counts_.linear_iterations += result.iterations;
  accept(result);
}

void StageSolver::accept(const SolverResult& result) {
  result.require_success();
  if (counts_.note.empty()) counts_.note = result.note;
}

void StageSolver::solve_with_mass(Vector<double>& u) {
  Vector<double>& r = work_[work_residual];
  Vector<double>& correction = work_[work_correction];
  problem_.mass(r, u);
  r.scale_and_add(-1, 1, *known_);
  invert_mass(correction, r);
  u.add(1, correction);
}

bool StageSolver::solve_linear(Vector<double>& u) {
  Vector<double>& r = work_[work_residual];
  Vector<double>& correction = work_[work_correction];
  residual(r, u);
  if (!jacobian_ || !preconditioner_ || shift_ != shift_of_jacobian_) linearize(u);
  const NullModes<double> null_modes(solver_->null_space, *jacobian_);
  if (null_modes.has_constants()) {
    null_modes.remove_from_solution(u);
    residual(r, u);
    // An excess is judged below, by u and not by its change. The second pass removes rounding.
    null_modes.remove_from_residual(r);
    null_modes.remove_from_residual(r);
  }
  correction.fill(0);
  SolverResult result = solver_->solve(*jacobian_, correction, r, *preconditioner_);
  count_and_check(result);
  jacobian_->copy_constrained(correction, r);
  u.add(-1, correction);
  residual(r, u);
  if (!null_modes.has_constants()) return is_explained(r, u, result);

  const std::vector<double> excess = null_modes.remove_from_residual(r);
  if (!is_explained(r, u, result)) return false;
  null_modes.judge(excess, *jacobian_, u, r, correction).report_in(result);
  accept(result);
  return true;
}

// The residual `r` after a linear solve must be what that has left, or rounding error, which grows
// with the stiffness. A few stiff rows can make up its norm, so each is also divided by its size.
bool StageSolver::is_explained(Vector<double>& r, const Vector<double>& u,
                               const SolverResult& linear) {
  Vector<double>& sizes = work_[work_row_sizes];
  Vector<double>& correction = work_[work_correction];
  const double unexplained = r.l2_norm() - 10 * linear.residual;
  const double change = correction.l2_norm();
  if (!std::exchange(has_row_sizes_, true))
    measure_rows(sizes, *jacobian_, correction, work_[work_stage_mass]);
  scale_rows(r, r, sizes);
  const double next_change = r.l2_norm();
  if (next_change <= std::max(1e-14 * u.l2_norm(), underflow_level)) return true;
  if (linear.initial_residual <= underflow_level) return std::isfinite(next_change);

  const double accuracy = std::max(
      {linear.residual / linear.initial_residual, solver_->rule.relative_tolerance, 1e-10});
  if (solver_->rule.check_correction && next_change > 1e3 * accuracy * change) return false;
  return unexplained <= 1e-8 * linear.initial_residual ||
         unexplained <= 1e-12 * shift_ * known_->l2_norm();
}

void StageSolver::solve_nonlinear(Vector<double>& u) {
  newton_.rule.relative_tolerance = solver_->rule.relative_tolerance;
  newton_.rule.absolute_tolerance = solver_->rule.absolute_tolerance;
  newton_.rule.check_correction = solver_->rule.check_correction;
  work_[work_guess].copy_from(u);
  const NewtonResult result = newton_.solve(*this, u);
  counts_.newton_iterations += result.iterations;
  counts_.linear_iterations += result.linear_iterations;
  // A limit below the default is a request to give up early, and no continuation starts from NaN.
  const bool may_continue = result.reason == StopReason::iteration_limit
                                ? newton_.rule.max_iterations >= TimeOptions().max_newton_iterations
                                : result.reason != StopReason::not_finite &&
                                      result.reason != StopReason::incompatible_data;
  if (!result.converged() && may_continue && solve_by_continuation(u)) return;
  accept(result);

  if (is_far_from_linear_) return;  // Its count is no measure for other solves.
  if (!iterations_when_fresh_) iterations_when_fresh_ = result.linear_iterations;
  if (result.linear_iterations > 2 * *iterations_when_fresh_ + 5) preconditioner_.reset();
}

bool StageSolver::solve_by_continuation(Vector<double>& u) {
  if (failed_continuations_ >= max_failed_continuations) return false;
  forget_linearization();
  u.copy_from(work_[work_guess]);
  StageInPseudoTime stage(*this);
  const NewtonResult result = newton_.solve_by_continuation(stage, u, time_);
  counts_.newton_iterations += result.iterations;
  counts_.linear_iterations += result.linear_iterations;
  failed_continuations_ = result.converged() ? 0 : failed_continuations_ + 1;
  return result.converged();
}

// Where Newton gains little at first, the Jacobian changes too much for an old preconditioner.
void StageSolver::watch_newton(int iteration, double residual) {
  is_far_from_linear_ =
      iteration > 0 && (is_far_from_linear_ || residual > 0.2 * last_newton_residual_);
  last_newton_residual_ = residual;
  if (is_far_from_linear_ && iteration > 1) preconditioner_.reset();
}

}  // namespace sumac::detail
