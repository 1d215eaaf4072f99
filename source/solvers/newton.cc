// Decides how accurate each step must be, and when to stop. newton_iterate.cc takes the steps.

#include "sumac/solvers/newton.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "correction_gauge.h"
#include "newton_iterate.h"
#include "newton_predictor.h"
#include "progress.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/solvers/cg.h"

namespace sumac {
namespace {

using detail::CorrectionGauge;
using detail::NewtonIterate;
using detail::underflow_level;

constexpr double machine_epsilon = std::numeric_limits<double>::epsilon();

/// The relative tolerance of the first inner solve, and the loosest of all. A step pays for a new
/// Jacobian and preconditioner, so a looser one would save nothing.
constexpr double loosest_forcing = 1e-2;

/// The relative tolerance of the inner solves once the residual has proved misleading.
constexpr double careful_forcing = 1e-6;

/// After a step longer than this share of u, the old Jacobian says little about the next one.
constexpr double short_step = 1e-3;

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

/// One Newton solve. It goes by the l2 norm of the residual until that meets the rule, or is
/// rounding error. If the correction is still large then, a few rows have hidden the others. The
/// solve turns careful: its inner solves and its line search go by the correction, too.
class NewtonSolve {
 public:
  NewtonSolve(const Newton& options, LinearSolver<double>& solver,
              const detail::NewtonCallbacks& problem, Vector<double>& u,
              detail::WorkVectors<double>& work)
      : options_(options),
        solver_(solver),
        problem_(problem),
        u_(u),
        work_(work),
        progress_("Newton", options.rule, /*default_limit=*/50, options.monitor),
        prediction_(detail::predict(options, solver, problem, u, work)),
        null_modes_(solver.null_space),
        iterate_(problem, null_modes_, u, work),
        first_size_(u.l2_norm()),
        first_residual_(prediction_.is_taken ? prediction_.first_residual : iterate_.residual()),
        inner_(solver.rule),
        linear_iterations_(prediction_.linear_iterations) {
    progress_.start(first_residual_, first_residual_,
                    std::max(4 * machine_epsilon * first_residual_, underflow_level));
    progress_.aim_at(-1);  // Only `finish` declares a success from now on.
    if (options.inexact)
      inner_ = {loosest_forcing, 0, inner_.max_iterations, /*confirm_residual=*/false};
    inner_.check_correction = false;
  }

  NewtonResult run() {
    if (prediction_.is_taken) count_prediction();
    while (progress_.running()) {
      has_jacobian_ = false;
      bool has_step = false;
      try {
        problem_.linearize(u_, [&](OperatorRef<double> J, PreconditionerRef<double> P) {
          has_jacobian_ = true;
          if (null_modes_.follow(J)) iterate_.follow_null_modes();
          const SolverResult linear = find_step(J, P);
          const CorrectionGauge gauge(J, P, null_modes_, work_[NewtonIterate::n_vectors],
                                      work_[NewtonIterate::n_vectors + 1], iterate_.spare());
          has_step = true;
          take_step(linear, gauge);
          if (progress_.converged()) imbalance_ = iterate_.imbalance(J);
        });
      } catch (const SolverError& no_preconditioner) {
        if (has_step) throw;
        note_ = no_preconditioner.what();
        progress_.stop(StopReason::linear_solve_failed);
      }
    }
    if (!progress_.converged() && has_neared_zero_root()) finish();
    complete();
    NewtonResult result{progress_.result(), linear_iterations_};
    result.note = note_;
    imbalance_.report_in(result);
    return result;
  }

 private:
  /// `hidden` means that the residual's norm is small or mere rounding error, but that the
  /// correction may still be large.
  enum class Verdict { solved, unsolved, hidden };

  /// The predictor is the first step. Only the next Jacobian can tell if the correction is small.
  void count_prediction() {
    progress_.advance(iterate_.residual());
    const bool can_check = options_.rule.check_correction && progress_.running();
    if (meets_rule() && (!can_check || iterate_.residual() == 0)) return finish();
    if (meets_rule()) return turn_careful();
    if (options_.inexact)
      inner_.relative_tolerance =
          forcing_term(iterate_.residual(), first_residual_, progress_.target());
  }

  SolverResult find_step(OperatorRef<double> J, PreconditionerRef<double> P) {
    Vector<double>& step = iterate_.step();
    step.fill(0);
    SolverResult linear = solver_.solve(J, step, iterate_.r(), P, inner_);
    J.copy_constrained(step, iterate_.r());  // The offsets of constraints are no part of a step.
    linear_iterations_ += linear.iterations;
    note_ = linear.converged() ? "" : linear.message();
    step_length_ = gives_descent(linear) ? step.l2_norm() : 0;
    is_step_exact_ = is_careful_ && linear.converged();
    return linear;
  }

  void take_step(const SolverResult& linear, const CorrectionGauge& gauge) {
    // Toward a false root the Jacobian degenerates, and each further step would take as long.
    const bool is_hopeless = is_careful_ && !linear.converged() && linear.iterations >= 5000;
    if (!gives_descent(linear) || is_hopeless) {
      if (judge(gauge) == Verdict::solved) return finish();
      return progress_.stop(StopReason::linear_solve_failed);
    }
    const double before = iterate_.residual();
    const double after = iterate_.try_full_step();
    const bool gains_much = after <= before / 2;
    if (after < before / 10 && is_misled(gauge)) return turn_careful();
    if (!gains_much || is_careful_) {
      const Verdict verdict = judge(gauge);
      if (verdict == Verdict::solved) return finish();
      if (verdict == Verdict::hidden && !is_careful_) return turn_careful();
    }

    if (!move(gauge, /*has_overshot=*/!(after < before))) {
      // A law with a kink, or with cancellation inside, has noise that `rounding_error` cannot
      // measure.
      if (meets_rule() && is_step_exact_ && step_length_ <= std::cbrt(machine_epsilon) * size())
        return finish();
      return progress_.stop(StopReason::line_search_failed);
    }
    progress_.advance(iterate_.residual());
    if (meets_rule()) {
      if (!options_.rule.check_correction || iterate_.residual() == 0 || is_settled(gauge))
        return finish();
      turn_careful();
    }
    if (options_.inexact && !is_careful_)
      inner_.relative_tolerance = forcing_term(iterate_.residual(), before, progress_.target());
  }

  /// Does the line search. The choice of CG implies a symmetric Jacobian, and so an energy. Once a
  /// full step has raised the residual, a load step minimizes that energy instead.
  bool move(const CorrectionGauge& gauge, bool has_overshot) {
    if (has_overshot && prediction_.is_load_step && dynamic_cast<CG<double>*>(&solver_))
      follows_energy_ = true;
    if (follows_energy_ && !meets_rule() && iterate_.search_energy()) return true;
    return iterate_.search_line(
        [&](const Vector<double>& r, double norm) { return is_careful_ ? gauge(r) : norm; });
  }

  /// Whether a long step that lowers the residual calls for a correction as long as itself. It has
  /// then served a few stiff rows, and may throw the others toward a false root.
  bool is_misled(const CorrectionGauge& gauge) const {
    return options_.rule.check_correction && !is_careful_ && step_length_ > 0.1 * u_.l2_norm() &&
           gauge(iterate_.trial_r()) > step_length_ / 2;
  }

  /// Judges the present iterate, before a step from it.
  Verdict judge(const CorrectionGauge& gauge) {
    const bool has_underflown =
        std::max(size(), step_length_) <= underflow_level && gauge(iterate_.r()) <= underflow_level;
    if (has_underflown || (meets_rule() && is_settled(gauge))) return Verdict::solved;

    const Vector<double>& error = iterate_.rounding_error();
    const double noise = error.l2_norm();
    if (!meets_rule() && !(std::isfinite(noise) && iterate_.residual() <= 4 * noise))
      return Verdict::unsolved;
    // If u has blown up, so has the rounding error. Only an exact step can show that it has not.
    const bool may_have_blown_up =
        !meets_rule() && iterate_.residual() > std::cbrt(machine_epsilon) * first_residual_ &&
        u_.l2_norm() > 2 * first_size_;
    if (!options_.rule.check_correction)
      return may_have_blown_up ? Verdict::unsolved : Verdict::solved;
    if (may_have_blown_up && !is_step_exact_) return Verdict::hidden;
    if (!meets_rule() && is_settled(gauge)) return Verdict::solved;

    const bool is_correction_noise = is_step_exact_ && step_length_ <= short_step * size() &&
                                     gauge(iterate_.r()) <= 4 * gauge(error);
    if (!is_correction_noise) return Verdict::hidden;
    lost_accuracy_ = step_length_ / size();
    return Verdict::solved;
  }

  /// Whether the next correction is as small as the rule asks.
  bool is_settled(const CorrectionGauge& gauge) const {
    const double wanted = wanted_correction();
    // A step that saw all rows is longer than the next one, which saves applying the gauge.
    const bool saw_all_rows = is_step_exact_ || (step_length_ > 0 && gauge.has_preconditioner());
    if (saw_all_rows && step_length_ <= wanted) return true;
    // At the limit of iterations no new Jacobian will come, so the old one must do.
    const bool trusts_jacobian =
        step_length_ <= std::max(short_step * size(), wanted) || !progress_.running();
    return trusts_jacobian && gauge(iterate_.r()) <= wanted;
  }

  /// Toward a multiple root at zero, the correction stays as large as u until the solve fails.
  bool has_neared_zero_root() {
    return std::isfinite(first_residual_) && meets_rule() && u_.l2_norm() < 1e-6 * first_size_ &&
           iterate_.is_zero_a_root();
  }

  void turn_careful() {
    is_careful_ = true;
    const double tolerance = options_.inexact ? careful_forcing : solver_.rule.relative_tolerance;
    inner_ = {std::min(tolerance, careful_forcing), 0, inner_.max_iterations};
  }

  void finish() {
    note_.clear();
    if (lost_accuracy_ > std::cbrt(machine_epsilon))
      note_ = fmt::format(
          "The problem is so ill-conditioned that rounding leaves a relative error of about "
          "{:.0e}.",
          lost_accuracy_);
    if (meets_rule())
      progress_.correct(iterate_.residual());
    else
      progress_.stop(StopReason::rounding_level);
  }

  bool meets_rule() const { return iterate_.residual() <= progress_.target(); }

  /// The size of u, to which corrections are relative. The guess gives a scale if the solution is
  /// zero.
  double size() const { return std::max(u_.l2_norm(), std::sqrt(machine_epsilon) * first_size_); }

  double wanted_correction() const {
    return std::max(10 * (progress_.target() / first_residual_) * size(), underflow_level);
  }

  /// Sets the hanging and periodic entries of u. Only a Jacobian knows the constraints, so a solve
  /// that needed no Jacobian makes one now.
  void complete() {
    if (!detail::has_dependent_nodes(u_)) return;
    if (!has_jacobian_ && !progress_.converged()) return;
    try {
      if (!has_jacobian_) problem_.linearize(u_, {});
    } catch (const SolverError&) {
      return;  // The solution is right without a preconditioner, too.
    }
    problem_.complete(u_);
  }

  const Newton& options_;
  LinearSolver<double>& solver_;
  const detail::NewtonCallbacks& problem_;
  Vector<double>& u_;
  detail::WorkVectors<double>& work_;
  detail::Progress progress_;
  detail::Prediction prediction_;
  /// Only a Jacobian knows the free constants, so the first residual has their excess.
  detail::NullModes<double> null_modes_;
  NewtonIterate iterate_;
  double first_size_;
  double first_residual_;

  StoppingRule inner_;
  int linear_iterations_;
  std::string note_;
  detail::Imbalance imbalance_;
  bool has_jacobian_ = false;
  bool is_careful_ = false;
  bool follows_energy_ = false;
  /// The norm of the latest step, or zero if its solve failed.
  double step_length_ = 0;
  /// Whether that step comes from a careful solve that converged.
  bool is_step_exact_ = false;
  /// The relative error that rounding leaves in a solution, where that exceeds the tolerance.
  double lost_accuracy_ = 0;
};

}  // namespace

bool detail::has_dependent_nodes(const Vector<double>& u) {
  std::size_t n_stand_ins = 0;
  for (int i = 0; i < u.n_blocks(); ++i)
    n_stand_ins += u.block(i).index_map()->n_stored() - u.block(i).index_map()->n_local();
  return mpi::max(u.index_map()->communicator(), n_stand_ins) > 0;
}

NewtonResult Newton::iterate(const detail::NewtonCallbacks& problem, Vector<double>& u) {
  const LogEvent event("Newton");
  work_.use(u.index_map());
  return NewtonSolve(*this, *linear_solver_, problem, u, work_).run();
}

}  // namespace sumac
