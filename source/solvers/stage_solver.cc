#include "stage_solver.h"

#include <algorithm>

#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

enum StageWork { work_residual, work_correction, work_stage_mass };

/// A preconditioner serves shifts that differ from its own by up to this factor.
constexpr double shift_leeway = 1.25;

}  // namespace

StageSolver::StageSolver(TimeProblem& problem, LinearSolver<double>& solver,
                         int max_newton_iterations, TimeResult& counts)
    : problem_(problem), solver_(solver), newton_(solver), counts_(counts) {
  newton_.rule.max_iterations = max_newton_iterations;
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
  count_and_check(solver_.solve(mass.matrix, x, b, mass.preconditioner));
}

void StageSolver::solve(Vector<double>& u, double time, double weight,
                        const Vector<double>& known) {
  work_.use(u.index_map());
  known_ = &known;
  problem_.set_dirichlet_values(time, u);
  if (weight == 0) return solve_with_mass(u);
  time_ = time;
  shift_ = 1 / weight;
  if (!problem_.is_linear || !solve_linear(u)) solve_nonlinear(u);
}

void StageSolver::forget_linearization() {
  jacobian_.reset();
  preconditioner_.reset();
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

void StageSolver::count_and_check(const SolverResult& result) {
  counts_.linear_iterations += result.iterations;
  result.require_success();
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
  correction.fill(0);
  const SolverResult result = solver_.solve(*jacobian_, correction, r, *preconditioner_);
  count_and_check(result);
  u.add(-1, correction);

  // Rounding errors, which grow with the stiffness, must not pass for a nonlinearity.
  residual(r, u);
  const double unexplained = r.l2_norm() - 10 * result.residual;
  return unexplained <= 1e-8 * result.initial_residual ||
         unexplained <= 1e-12 * shift_ * known_->l2_norm();
}

void StageSolver::solve_nonlinear(Vector<double>& u) {
  newton_.rule.relative_tolerance = solver_.rule.relative_tolerance;
  newton_.rule.absolute_tolerance = solver_.rule.absolute_tolerance;
  const NewtonResult result = newton_.solve(*this, u);
  counts_.newton_iterations += result.iterations;
  counts_.linear_iterations += result.linear_iterations;
  result.require_success();

  if (!iterations_when_fresh_) iterations_when_fresh_ = result.linear_iterations;
  if (result.linear_iterations > 2 * *iterations_when_fresh_ + 5) preconditioner_.reset();
}

}  // namespace sumac::detail
