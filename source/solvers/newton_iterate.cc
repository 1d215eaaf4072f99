#include "newton_iterate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace sumac::detail {

NewtonIterate::NewtonIterate(const NewtonCallbacks& problem, const NullModes<double>& null_modes,
                             Vector<double>& u, WorkVectors<double>& work)
    : problem_(problem),
      null_modes_(null_modes),
      u_(u),
      r_(work[0]),
      step_(work[1]),
      trial_(work[2]),
      trial_r_(work[3]),
      spare_(work[4]),
      residual_(evaluate(r_, u)) {}

void NewtonIterate::follow_null_modes() {
  null_modes_.remove_from_solution(u_);
  residual_ = evaluate(r_, u_);
}

Imbalance NewtonIterate::imbalance(OperatorRef<double> J) {
  if (!null_modes_.has_constants()) return {};
  trial_length_ = 0;
  problem_.residual(trial_r_, u_);
  return null_modes_.judge(null_modes_.remove_from_residual(trial_r_), J, u_, trial_, spare_);
}

bool NewtonIterate::search_line(const Merit& merit) {
  constexpr int max_halvings = 30;
  const double before = merit(r_, residual_);
  for (int halvings = 0; halvings <= max_halvings; ++halvings) {
    const double length = std::ldexp(1.0, -halvings);
    if (trial_length_ != length) try_length(length);
    if (!std::isfinite(trial_residual_)) continue;
    const double after = merit(trial_r_, trial_residual_);
    if (!(after <= (1 - 1e-4 * length) * before)) continue;

    // Far from its root, a step shrinks u^p or exp(u) by a factor between 1/4 and 1/e.
    const bool is_creeping = halvings == 0 && after > 0.2 * before && after < 0.5 * before;
    if (std::exchange(was_creeping_, is_creeping) && is_creeping) lengthen_step(merit, after);
    move_to_trial();
    return true;
  }
  return false;
}

// The energy's slope along the step is -step . F. Regula falsi looks for its zero, and keeps away
// from the ends of the bracket, at which it would stick where the slope has a kink.
bool NewtonIterate::search_energy() {
  constexpr int max_trials = 30;
  const double first_descent = step_.dot(r_);
  if (!(first_descent > 0)) return false;
  double short_length = 0;
  double short_descent = 1;
  double long_length = 1;
  double long_descent = 0;
  double length = 1;
  for (int trials = 0; trials < max_trials; ++trials) {
    if (trial_length_ != length) try_length(length);
    const double descent = step_.dot(trial_r_) / first_descent;
    if (std::isfinite(trial_residual_) && descent >= -0.1) {
      if (length == 1 || descent <= 0.3) {
        move_to_trial();
        return true;
      }
      short_length = length;
      short_descent = descent;
    } else {
      long_length = length;
      long_descent = std::isfinite(descent) ? descent : -short_descent;
    }
    const double share = std::clamp(short_descent / (short_descent - long_descent), 0.2, 0.8);
    length = short_length + share * (long_length - short_length);
  }
  return false;
}

void NewtonIterate::move_to_trial() {
  u_.copy_from(trial_);
  r_.swap(trial_r_);
  residual_ = trial_residual_;
  trial_length_ = 0;
}

// The best length may lie beyond the nearest root, and half of it does not.
void NewtonIterate::lengthen_step(const Merit& merit, double after_full_step) {
  constexpr int max_doublings = 10;
  double least = after_full_step;
  int doublings = 0;
  for (; doublings < max_doublings; ++doublings) {
    if (!std::isfinite(try_length(std::ldexp(2.0, doublings)))) break;
    const double next = merit(trial_r_, trial_residual_);
    if (!(next < least)) break;
    least = next;
  }
  try_length(doublings > 0 ? std::ldexp(0.5, doublings) : 1);
}

// The second difference of F over a tiny distance is nothing but rounding error. It leaves out u
// itself, which may sit on a jump of F. The two distances differ in the last digit of u, which adds
// the error of rounding u.
const Vector<double>& NewtonIterate::rounding_error() {
  constexpr double distance = 1e-10;
  const auto evaluate_at = [&](Vector<double>& r, double factor) {
    trial_.scale_and_add(0, factor, u_);
    evaluate(r, trial_);
  };
  trial_length_ = 0;
  evaluate_at(spare_, 1 + distance);
  evaluate_at(trial_r_, 1 + 2 * distance);
  spare_.add(-2, trial_r_);
  evaluate_at(trial_r_, 1 + 3 * distance + 3 * std::numeric_limits<double>::epsilon());
  spare_.add(1, trial_r_);
  return spare_;
}

bool NewtonIterate::is_zero_a_root() {
  trial_length_ = 0;
  trial_.fill(0);
  return evaluate(trial_r_, trial_) == 0;
}

double NewtonIterate::evaluate(Vector<double>& r, const Vector<double>& u) const {
  problem_.residual(r, u);
  // An excess may be far larger than the rest, and a second pass removes its rounding errors.
  if (!null_modes_.remove_from_residual(r).empty()) null_modes_.remove_from_residual(r);
  return r.l2_norm();
}

double NewtonIterate::try_length(double length) {
  trial_.copy_from(u_);
  trial_.add(-length, step_);
  trial_length_ = length;
  return trial_residual_ = evaluate(trial_r_, trial_);
}

}  // namespace sumac::detail
