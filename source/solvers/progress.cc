#include "progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sumac/base/error.h"

namespace sumac {
namespace {

/// The residual of CG can grow by the root of the condition number, but not beyond this.
constexpr double divergent_growth = 1e8;

const char* explanation(StopReason reason) {
  switch (reason) {
    case StopReason::tolerance_met:
      return "";
    case StopReason::rounding_level:
      return " Rounding allows no smaller residual.";
    case StopReason::iteration_limit:
      return " It reached the iteration limit: raise that, or use a better preconditioner.";
    case StopReason::not_finite:
      return " A value is NaN or infinite: check the data, the operator and the preconditioner.";
    case StopReason::indefinite_operator:
      return " The operator is not positive definite: check signs and boundary conditions, declare "
             "its null space if it is singular, or use GMRES.";
    case StopReason::indefinite_preconditioner:
      return " The preconditioner is not positive definite: check the operator's signs, or use "
             "GMRES. If coefficients jump by more than 1e7, use the direct method.";
    case StopReason::stagnation:
      return " The residual stagnates, as it does where rounding swamps a nearly singular "
             "operator: declare its null space if it has one, check that it is linear, or use a "
             "better preconditioner.";
    case StopReason::divergence:
      return " The residual diverges: declare the null space if the operator is singular, lower "
             "the damping, or use GMRES.";
    case StopReason::linear_solve_failed:
      return " A linear solve failed.";
    case StopReason::line_search_failed:
      return " No step along the Newton direction lowers the residual: the problem may have no "
             "solution near this guess, or the Jacobian may be wrong.";
    case StopReason::nonsymmetric_operator:
      return " The operator or the preconditioner is not symmetric: check the signs of the "
             "coupling terms, use a block-diagonal preconditioner, or use GMRES.";
    case StopReason::incompatible_data:
      return " The problem has no solution.";
  }
  return "";
}

}  // namespace

std::string SolverResult::message() const {
  return fmt::format("{} {} after {} iteration{}; the residual went from {:.3e} to {:.3e}.{}{}{}",
                     solver, converged() ? "converged" : "failed", iterations,
                     iterations == 1 ? "" : "s", initial_residual, residual, explanation(reason),
                     note.empty() ? "" : " ", note);
}

void SolverResult::require_success() const {
  if (!converged()) throw SolverError(message());
}

namespace detail {

Progress::Progress(const char* solver, const StoppingRule& rule, int default_limit,
                   const Monitor& monitor)
    : rule_(rule), limit_(rule.max_iterations.value_or(default_limit)), monitor_(monitor) {
  result_.solver = solver;
  const auto require_nonnegative = [&](const char* name, double value) {
    if (!std::isfinite(value) || value < 0)
      throw InputError(
          fmt::format("{}: {} is {}, but must be finite and not negative.", solver, name, value));
  };
  require_nonnegative("relative_tolerance", rule.relative_tolerance);
  require_nonnegative("absolute_tolerance", rule.absolute_tolerance);
  require_nonnegative("max_iterations", limit_);
}

void Progress::start(double residual, double reference, double floor) {
  tolerance_ =
      std::max(rule_.relative_tolerance * reference, rule_.absolute_tolerance * scale_factor_);
  floor_ = floor;
  ceiling_ = divergent_growth * std::max(residual, reference);
  aim_ = target();
  result_.initial_residual = residual;
  if (monitor_) monitor_(0, residual / scale_factor_);
  correct(residual);
}

bool Progress::advance(double residual) {
  ++result_.iterations;
  result_.residual = residual;
  if (monitor_) monitor_(result_.iterations, residual / scale_factor_);
  judge(aim_);
  return running();
}

void Progress::correct(double residual) {
  result_.residual = residual;
  judge(target());
}

void Progress::resume() {
  reason_.reset();
  if (is_at_limit()) reason_ = StopReason::iteration_limit;
}

void Progress::judge(double aim) {
  const double residual = result_.residual;
  if (!std::isfinite(residual))
    reason_ = StopReason::not_finite;
  else if (residual <= aim)
    reason_ = residual <= tolerance_ ? StopReason::tolerance_met : StopReason::rounding_level;
  else if (residual > ceiling_)
    reason_ = StopReason::divergence;
  else if (is_at_limit())
    reason_ = StopReason::iteration_limit;
  else
    reason_.reset();
}

double Progress::target() const { return std::max(tolerance_, floor_); }

SolverResult Progress::result() const {
  SolverResult result = result_;
  result.reason = reason_.value_or(StopReason::iteration_limit);
  result.initial_residual /= scale_factor_;
  result.residual /= scale_factor_;
  return result;
}

}  // namespace detail
}  // namespace sumac
