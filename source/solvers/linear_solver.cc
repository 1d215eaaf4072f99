#include "sumac/solvers/linear_solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "linear_solve.h"
#include "solve_nesting.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"
#include "watchdog.h"

namespace sumac {
namespace {

using detail::LinearSolve;
using detail::Sums;

template <class Number>
constexpr double epsilon = std::numeric_limits<Number>::epsilon();

/// The norm of `x`, given the sum of its squares, which may have left the range of double.
template <class Number>
double norm_from(double squares, const Vector<Number>& x) {
  return std::isnormal(squares) ? std::sqrt(squares) : x.l2_norm();
}

/// Takes the null space out of `r`, whose norm is `norm`, and returns the new norm.
template <class Number>
double project_residual(LinearSolve<Number>& solve, double norm) {
  if (solve.null_modes.empty()) return norm;
  // The first pass leaves rounding errors of the size of what it removes.
  solve.excess = solve.null_modes.remove_from_residual(solve.r);
  solve.null_modes.remove_from_residual(solve.r);
  return solve.r.l2_norm();
}

/// Sets r = b. Returns the sum of the squares of b, and that of the magnitudes of x.
template <class Number>
Sums<2> copy_right_hand_side(Vector<Number>& residual, const Vector<Number>& rhs,
                             const Vector<Number>& guess) {
  Number* r = residual.view().data();
  const Number* b = rhs.view().data();
  const Number* x = guess.view().data();
  return detail::sum_over_entries<2>(
      {"solver start", 3}, *guess.index_map(), KOKKOS_LAMBDA(std::size_t i) {
        const double value = b[i];
        r[i] = b[i];
        return Sums<2>{{value * value, std::fabs(double{x[i]})}};
      });
}

/// One, or the power of two that brings an extreme right-hand side near a norm of one. The methods
/// sum squares, which would else leave the range of their numbers.
template <class Number>
double scale_factor_for(double rhs_norm) {
  constexpr int range = std::numeric_limits<Number>::max_exponent - 2;
  if (rhs_norm == 0 || !std::isfinite(rhs_norm)) return 1;
  const int exponent = std::ilogb(rhs_norm);
  return std::abs(exponent) < range / 6 ? 1 : std::ldexp(1.0, std::clamp(-exponent, -range, range));
}

/// The first residual's norm. A guess is dropped if it is too large to be scaled with `b`.
template <class Number>
double start_from_guess(LinearSolve<Number>& solve, double rhs_norm, double scale_factor) {
  // The guess may hold the function's values at hanging nodes, where A is the identity.
  solve.A.copy_constrained(solve.x, solve.b);
  if (solve.null_modes.has_constants()) solve.null_modes.remove_from_solution(solve.x);
  const double residual = solve.compute_residual();
  if (scale_factor == 1 || residual <= rhs_norm) return residual;
  solve.x.fill(0);
  return solve.compute_residual();
}

/// The note for a solve's result. `kept` is the part of the right-hand side's norm that lies
/// outside the null space.
template <class Number>
std::string note_on(double kept, double lost_accuracy) {
  if (lost_accuracy > 0)
    return fmt::format(
        "The system is so ill-conditioned that rounding leaves a relative error of about {:.0e}.",
        lost_accuracy);
  if (const double ignored = std::sqrt(1 - kept * kept); ignored > 10 * std::sqrt(epsilon<Number>))
    return fmt::format(
        "A part of the right-hand side, {:.1e} of its norm, lies in the null space and was "
        "ignored.",
        ignored);
  return {};
}

}  // namespace

template <class Number>
double detail::LinearSolve<Number>::compute_residual() {
  A.vmult(r, x);
  Number* residual = r.view().data();
  const Number* rhs = b.view().data();
  const Sums<1> squares = sum_over_entries<1>(
      {"solver residual", 3}, map(), KOKKOS_LAMBDA(std::size_t i) {
        const Number value = rhs[i] - residual[i];
        residual[i] = value;
        return Sums<1>{double{value} * value};
      });
  residual_is_true = true;
  return project_residual(*this, norm_from(squares[0], r));
}

template <class Number>
SolverResult LinearSolver<Number>::solve(OperatorRef<Number> A, Vector<Number>& x,
                                         const Vector<Number>& b,
                                         PreconditionerRef<Number> preconditioner,
                                         const StoppingRule& own_rule) {
  const LogEvent event(name_);
  if (&x == &b || !x.index_map())
    throw UsageError(fmt::format(
        "{}: the solution must be a vector of its own, made from the operator's index map.",
        name_));
  b.require_layout(*x.index_map(), "The right-hand side");
  if (const auto* diagonal = preconditioner.inverse_diagonal())
    diagonal->require_layout(*x.index_map(), "The preconditioner's diagonal");
  detail::Progress progress(name_, own_rule, /*default_limit=*/10000, monitor);
  if (residual_.index_map() != x.index_map()) residual_ = Vector<Number>(x.index_map());
  work_.use(x.index_map());

  const detail::SolveNesting nesting;
  const Sums<2> sums = copy_right_hand_side(residual_, b, x);
  double whole_norm = norm_from(sums[0], b);
  const double scale_factor = scale_factor_for<Number>(whole_norm);
  if (scale_factor != 1) {
    residual_.scale(scale_factor);
    if (scaled_rhs_.index_map() != x.index_map()) scaled_rhs_ = Vector<Number>(x.index_map());
    scaled_rhs_.copy_from(residual_);
    whole_norm = scaled_rhs_.l2_norm();
    x.scale(scale_factor);
    progress.set_scale_factor(scale_factor);
  }
  const Vector<Number>& rhs = scale_factor != 1 ? scaled_rhs_ : b;
  const detail::NullModes<Number> null_modes(null_space, A);
  LinearSolve<Number> solve{A, preconditioner, null_modes, x, rhs, residual_, work_, progress};

  const double rhs_norm = project_residual(solve, whole_norm);
  std::vector<double> excess = solve.excess;
  if (rhs_norm == 0) x.fill(0);
  const bool from_zero = sums[1] == 0 || rhs_norm == 0;
  progress.start(from_zero ? rhs_norm : start_from_guess(solve, rhs_norm, scale_factor), rhs_norm,
                 4 * epsilon<Number> * whole_norm);

  detail::Watchdog<Number> watchdog(solve, rhs_norm,
                                    own_rule.check_correction && own_rule.confirm_residual);
  watchdog.inspect_correction(/*reached_aim=*/true);
  while (progress.running()) {
    solve.residual_is_true = false;
    solve.relative_last_step = HUGE_VAL;
    improve(solve);
    const bool claimed = progress.converged();
    if (!progress.running() && !(claimed && own_rule.confirm_residual)) break;
    progress.correct(solve.residual_is_true ? progress.residual() : solve.compute_residual());
    if (!progress.converged()) watchdog.inspect_residual(claimed);
    watchdog.inspect_correction(claimed);
  }
  null_modes.remove_from_solution(x);
  if (scale_factor != 1) x.scale(1 / scale_factor);
  // A solve within another is part of its operator or preconditioner, and like those the identity
  // on constrained rows.
  if (!nesting.is_inner) A.complete(x);

  SolverResult result = progress.result();
  const bool has_constants = null_modes.has_constants();
  result.note =
      note_on<Number>(has_constants ? 1 : rhs_norm / whole_norm, watchdog.lost_accuracy());
  if (has_constants && result.converged() && !nesting.is_inner) {
    for (double& sum : excess) sum /= scale_factor;
    null_modes.judge(excess, A, x, residual_, work_[0], &b).report_in(result);
  }
  return result;
}

template class detail::LinearSolve<float>;
template class detail::LinearSolve<double>;
template class LinearSolver<float>;
template class LinearSolver<double>;

}  // namespace sumac
