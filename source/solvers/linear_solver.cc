#include "sumac/solvers/linear_solver.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "linear_solve.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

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
double project_residual(const LinearSolve<Number>& solve, double norm) {
  if (solve.null_space.empty()) return norm;
  // The first pass leaves rounding errors of the size of what it removes.
  solve.null_space.project_out(solve.r);
  solve.null_space.project_out(solve.r);
  return solve.r.l2_norm();
}

/// Sets r = b. Returns the sum of the squares of b, and that of the magnitudes of x.
template <class Number>
Sums<2> copy_right_hand_side(const LinearSolve<Number>& solve) {
  Number* r = solve.r.view().data();
  const Number* b = solve.b.view().data();
  const Number* x = solve.x.view().data();
  return detail::sum_over_entries<2>(
      {"solver start", 3}, solve.map(), KOKKOS_LAMBDA(std::size_t i) {
        const double value = b[i];
        r[i] = b[i];
        return Sums<2>{{value * value, std::fabs(double{x[i]})}};
      });
}

/// Decides between a method's passes whether more of them can help.
template <class Number>
class Watchdog {
 public:
  Watchdog(LinearSolve<Number>& solve, double rhs_norm)
      : solve_(solve),
        progress_(solve.progress),
        // On a singular system x blows up, and with it the rounding error. That is no success.
        largest_noise_(std::cbrt(epsilon<Number>) * rhs_norm),
        last_residual_(progress_.residual()),
        checkpoint_residual_(last_residual_) {}

  /// `disappointed` says that the method claimed a success which the true residual denies.
  void inspect(bool disappointed) {
    const double residual = progress_.residual();
    const bool slow = residual > last_residual_ / 2;
    last_residual_ = residual;
    if ((disappointed || slow) && is_rounding_error(residual))
      progress_.stop(StopReason::rounding_level);
    else if (progress_.running() && (disappointed ? fails_again(residual) : is_flat(residual)))
      progress_.stop(StopReason::stagnation);
  }

 private:
  bool is_rounding_error(double residual) {
    if (!(residual <= largest_noise_)) return false;
    if (noise_ == 0) noise_ = measure_noise();
    return residual <= 10 * noise_;
  }

  /// A (c x) / c and A x differ by rounding alone, however the rows of A are scaled.
  double measure_noise() {
    const Number c = 0.7;
    Vector<Number>& scaled = solve_.work[0];
    Vector<Number>& difference = solve_.work[1];
    scaled.scale_and_add(0, c, solve_.x);
    solve_.A.vmult(difference, scaled);
    difference.scale_and_add(1 / c, -1, solve_.b);
    difference.add(1, solve_.r);
    solve_.null_space.project_out(difference);
    return difference.l2_norm();
  }

  bool fails_again(double residual) {
    const bool again = residual > last_disappointment_ / 2;
    last_disappointment_ = residual;
    progress_.aim_at(progress_.target() / 4);
    noise_ = 0;  // The next pass may change x by much.
    return again;
  }

  /// Growth is no stagnation: the l2 norm may rise for a while in a solve that converges.
  bool is_flat(double residual) {
    if (progress_.iterations() < checkpoint_ + 20) return false;
    const double change = std::abs(residual - checkpoint_residual_);
    checkpoint_ = progress_.iterations();
    checkpoint_residual_ = residual;
    return change <= 1e-6 * residual;
  }

  LinearSolve<Number>& solve_;
  detail::Progress& progress_;
  double largest_noise_;
  double noise_ = 0;  // Until it is measured.
  double last_residual_;
  double last_disappointment_ = std::numeric_limits<double>::infinity();
  double checkpoint_residual_;
  int checkpoint_ = 0;
};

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
  LinearSolve<Number> solve{A, preconditioner, null_space, x, b, residual_, work_, progress};

  const Sums<2> sums = copy_right_hand_side(solve);
  const double whole_norm = norm_from(sums[0], b);
  const double rhs_norm = project_residual(solve, whole_norm);
  if (rhs_norm == 0) x.fill(0);
  const bool from_zero = sums[1] == 0 || rhs_norm == 0;
  progress.start(from_zero ? rhs_norm : solve.compute_residual(), rhs_norm,
                 4 * epsilon<Number> * whole_norm);

  Watchdog<Number> watchdog(solve, rhs_norm);
  while (progress.running()) {
    solve.residual_is_true = false;
    improve(solve);
    const bool claimed = progress.converged();
    if (!progress.running() && !(claimed && own_rule.confirm_residual)) break;
    progress.correct(solve.residual_is_true ? progress.residual() : solve.compute_residual());
    if (!progress.converged()) watchdog.inspect(claimed);
  }
  null_space.project_out(x);

  SolverResult result = progress.result();
  const double ignored = std::sqrt(1 - std::pow(rhs_norm / whole_norm, 2));
  if (ignored > 10 * std::sqrt(epsilon<Number>))
    result.note = fmt::format(
        "A part of the right-hand side, {:.1e} of its norm, lies in the null space and was "
        "ignored.",
        ignored);
  return result;
}

template class detail::LinearSolve<float>;
template class detail::LinearSolve<double>;
template class LinearSolver<float>;
template class LinearSolver<double>;

}  // namespace sumac
