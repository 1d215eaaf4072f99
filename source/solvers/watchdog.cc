#include "watchdog.h"

#include <algorithm>
#include <cmath>

#include "row_sizes.h"

namespace sumac::detail {
namespace {

template <class Number>
constexpr double precision_of = std::numeric_limits<Number>::epsilon();

/// An answer counts as converged only if rounding leaves it about three digits.
template <class Number>
constexpr double worst_accuracy = std::is_same_v<Number, float> ? 5e-3 : 1e-3;

/// The work vector that holds the sizes of the operator's rows.
constexpr int row_sizes_slot = 2;

}  // namespace

template <class Number>
Watchdog<Number>::Watchdog(LinearSolve<Number>& solve, double rhs_norm, bool checks_correction)
    : solve_(solve),
      progress_(solve.progress),
      rhs_norm_(rhs_norm),
      checks_correction_(checks_correction),
      last_residual_(progress_.residual()),
      window_start_residual_(last_residual_) {}

template <class Number>
void Watchdog<Number>::inspect_residual(bool claimed_success) {
  const double residual = progress_.residual();
  const bool slow = residual > last_residual_ / 2;
  last_residual_ = residual;
  if ((claimed_success || slow) && is_rounding_error(residual))
    progress_.stop(StopReason::rounding_level);
  else if (progress_.running() && (claimed_success ? fails_again(residual) : is_flat(residual)))
    progress_.stop(StopReason::stagnation);
}

// On a singular system x blows up, and with it the rounding error. That is no success. So a large
// residual passes for rounding only if the energy balances, and the correction is checked next.
template <class Number>
bool Watchdog<Number>::is_rounding_error(double residual) {
  const bool is_small = residual <= std::cbrt(precision_of<Number>) * rhs_norm_;
  if (!is_small && !(checks_correction_ && balances_energy())) return false;
  if (noise_ == 0) noise_ = rounding_noise().l2_norm();
  return residual <= 10 * noise_;
}

/// Whether x . A x is close to x . b, to which it would be equal for the solution.
template <class Number>
bool Watchdog<Number>::balances_energy() const {
  const double work = std::abs(solve_.x.dot(solve_.b));
  return std::abs(solve_.x.dot(solve_.r)) < worst_accuracy<Number> * work;
}

/// A (c x) / c and A x differ by rounding alone, however the rows of A are scaled.
template <class Number>
Vector<Number>& Watchdog<Number>::rounding_noise() {
  const Number c = 0.7;
  Vector<Number>& scaled = solve_.work[0];
  Vector<Number>& difference = solve_.work[1];
  scaled.scale_and_add(0, c, solve_.x);
  solve_.A.vmult(difference, scaled);
  difference.scale_and_add(1 / c, -1, solve_.b);
  difference.add(1, solve_.r);
  solve_.null_modes.remove_from_residual(difference);
  return difference;
}

template <class Number>
bool Watchdog<Number>::fails_again(double residual) {
  const bool again = residual > last_false_success_ / 2;
  last_false_success_ = residual;
  progress_.aim_at(progress_.target() / 4);
  noise_ = 0;  // The next pass may change x by much.
  return again;
}

/// Growth is no stagnation: the l2 norm may rise for a while in a solve that converges.
template <class Number>
bool Watchdog<Number>::is_flat(double residual) {
  if (progress_.iterations() < window_start_ + 20) return false;
  const double change = std::abs(residual - window_start_residual_);
  window_start_ = progress_.iterations();
  window_start_residual_ = residual;
  return change <= 1e-6 * residual;
}

template <class Number>
void Watchdog<Number>::inspect_correction(bool reached_aim) {
  if (!checks_correction_ || !progress_.converged() || progress_.residual() == 0) return;
  const double wanted = 10 * progress_.target() / rhs_norm_;
  // The next step would be shorter than the last one, which saves applying the preconditioner.
  const bool met_tolerance = progress_.result().reason == StopReason::tolerance_met;
  if (met_tolerance && solve_.relative_last_step <= 10 * wanted) return;

  if (solve_.preconditioner.is_identity())
    measure_rows(solve_.work[row_sizes_slot], solve_.A, solve_.work[0], solve_.work[1]);
  const double correction = correction_for(solve_.r);
  double size = solve_.x.l2_norm();
  if (correction <= wanted * size) return;
  // A preconditioner may be a large multiple of the inverse.
  if (first_correction_ == 0) first_correction_ = correction_for(solve_.b);
  size = std::max(size, first_correction_);
  if (correction <= wanted * size) return;
  if (!std::isfinite(correction)) return progress_.stop(StopReason::not_finite);

  const double error = correction / size;
  if (correction <= 10 * correction_for(rounding_noise())) {
    if (error > std::cbrt(precision_of<Number>)) lost_accuracy_ = error;
    return progress_.stop(error <= worst_accuracy<Number> ? StopReason::rounding_level
                                                          : StopReason::stagnation);
  }
  // Rounding may refill the large rows of the residual after each pass, and so hide the others. So
  // each pass that was not enough asks for more of the next one.
  if (reached_aim) {
    if (++n_resumptions_ > 10) return progress_.stop(StopReason::stagnation);
    reduction_ = std::max(reduction_ * std::min(wanted / error, 0.1),
                          precision_of<Number> * precision_of<Number>);
    progress_.aim_at(reduction_ * progress_.residual());
  }
  progress_.resume();
}

/// The norm of the preconditioned residual.
template <class Number>
double Watchdog<Number>::correction_for(const Vector<Number>& residual) {
  Vector<Number>& correction = solve_.work[0];
  if (solve_.preconditioner.is_identity())
    scale_rows(correction, residual, solve_.work[row_sizes_slot]);
  else
    solve_.precondition(correction, residual);
  return correction.l2_norm();
}

template class Watchdog<float>;
template class Watchdog<double>;

}  // namespace sumac::detail
