#include "sumac/solvers/newton.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "progress.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac {
namespace {

constexpr double machine_epsilon = std::numeric_limits<double>::epsilon();

/// The relative tolerance of the first inner solve, and the loosest of all. A step pays for a new
/// Jacobian and preconditioner, so a looser one would save nothing.
constexpr double loosest_forcing = 1e-2;

/// Eisenstat and Walker's second choice, which keeps the convergence quadratic. It asks for little
/// more than the outer target needs.
double forcing_term(double residual, double previous_residual, double target) {
  const double quadratic = 0.9 * std::pow(residual / previous_residual, 2);
  return std::min(loosest_forcing, std::max(quadratic, 0.1 * target / residual));
}

/// A linear solve that fell short of its tolerance may still give a direction of descent.
bool gives_descent(const SolverResult& linear) {
  const bool fell_short =
      linear.reason == StopReason::iteration_limit || linear.reason == StopReason::stagnation;
  return linear.converged() || (fell_short && linear.residual < 0.9 * linear.initial_residual);
}

/// The iterate u with its residual r, and the moves from there along -step.
class Iterate {
 public:
  Iterate(const detail::NewtonCallbacks& problem, const NullSpace<double>& null_space,
          Vector<double>& u, detail::WorkVectors<double>& work)
      : problem_(problem),
        null_space_(null_space),
        u_(u),
        r_(work[0]),
        step_(work[1]),
        trial_(work[2]),
        trial_r_(work[3]),
        spare_(work[4]),
        first_size_(u.l2_norm()),
        first_residual_(evaluate(r_, u)),
        residual_(first_residual_) {}

  double residual() const { return residual_; }

  SolverResult find_step(const StoppingRule& rule) {
    step_.fill(0);
    return problem_.solve_linearized(u_, step_, r_, rule);
  }

  /// Halves the step until the residual falls enough (Armijo's rule), which NaN never does.
  /// Returns why it did not move, if it did not.
  std::optional<StopReason> search_line() {
    constexpr int max_halvings = 30;
    for (int halvings = 0; halvings <= max_halvings; ++halvings) {
      const double length = std::ldexp(1.0, -halvings);
      trial_.copy_from(u_);
      trial_.add(-length, step_);
      const double trial_residual = evaluate(trial_r_, trial_);
      if (trial_residual <= (1 - 1e-4 * length) * residual_) {
        u_.copy_from(trial_);
        r_.swap(trial_r_);
        residual_ = trial_residual;
        return std::nullopt;
      }
      if (halvings == 0 && is_at_rounding_level()) return StopReason::rounding_level;
    }
    return StopReason::line_search_failed;
  }

  /// The second difference of F over a tiny distance is nothing but rounding error.
  bool is_at_rounding_level() {
    // If u has blown up, so has the rounding error. That is no success.
    if (residual_ > std::cbrt(machine_epsilon) * first_residual_ && u_.l2_norm() > 2 * first_size_)
      return false;
    constexpr double distance = 1e-10;
    trial_.scale_and_add(0, 1 + distance, u_);
    evaluate(trial_r_, trial_);
    trial_r_.add(-2, r_);
    trial_.scale_and_add(0, 1 - distance, u_);
    evaluate(spare_, trial_);
    trial_r_.add(1, spare_);
    const double noise = trial_r_.l2_norm();
    return std::isfinite(noise) && residual_ <= 4 * noise;
  }

 private:
  double evaluate(Vector<double>& r, const Vector<double>& u) const {
    problem_.residual(r, u);
    null_space_.project_out(r);
    return r.l2_norm();
  }

  const detail::NewtonCallbacks& problem_;
  const NullSpace<double>& null_space_;
  Vector<double>& u_;
  Vector<double>& r_;
  Vector<double>& step_;
  Vector<double>& trial_;
  Vector<double>& trial_r_;
  Vector<double>& spare_;
  double first_size_;
  double first_residual_;
  double residual_;
};

}  // namespace

NewtonResult Newton::iterate(const detail::NewtonCallbacks& problem, Vector<double>& u) {
  const LogEvent event("Newton");
  detail::Progress progress("Newton", rule, /*default_limit=*/50, monitor);
  work_.use(u.index_map());
  Iterate iterate(problem, linear_solver_->null_space, u, work_);
  progress.start(iterate.residual(), iterate.residual(), 4 * machine_epsilon * iterate.residual());

  StoppingRule inner = linear_solver_->rule;
  if (inexact) inner = {loosest_forcing, 0, inner.max_iterations, /*confirm_residual=*/false};
  int linear_iterations = 0;
  std::string note;
  while (progress.running()) {
    SolverResult linear;
    try {
      linear = iterate.find_step(inner);
    } catch (const SolverError& no_preconditioner) {
      note = no_preconditioner.what();
      progress.stop(StopReason::linear_solve_failed);
      break;
    }
    linear_iterations += linear.iterations;
    note = linear.converged() ? "" : linear.message();
    const double previous_residual = iterate.residual();
    if (!gives_descent(linear))
      progress.stop(iterate.is_at_rounding_level() ? StopReason::rounding_level
                                                   : StopReason::linear_solve_failed);
    else if (const auto reason = iterate.search_line())
      progress.stop(*reason);
    else if (progress.advance(iterate.residual()) && inexact)
      inner.relative_tolerance =
          forcing_term(iterate.residual(), previous_residual, progress.target());
  }

  NewtonResult result{progress.result(), linear_iterations};
  if (!result.converged()) result.note = note;
  return result;
}

}  // namespace sumac
