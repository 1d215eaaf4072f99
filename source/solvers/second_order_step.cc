#include "second_order_step.h"

#include <algorithm>
#include <cmath>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// A step that is shorter than this share of the usual ones is too short for differences over it.
constexpr double sliver_share = 1e-3;

/// Generalized alpha in the form of Jansen, Whiting and Hulbert, on y = (u, u'). It carries a lag
/// d, by which its own rate differs from y'. A step h takes
///
///   y_1 = y_0 + h (implicit y'_1 + (1 - implicit) y'_0 + lag d_0),
///   d_1 = gain (y'_1 - y'_0) + memory d_0.
///
/// The form of Chung and Hulbert has the same cost and spectral radius. But its velocity overshoots
/// in stiff modes, and steps of changing length can make it unstable.
struct AlphaWeights {
  double implicit;
  double lag;
  double gain;
  double memory;
};

/// The lag is proportional to the step, so it is scaled by `ratio`, that of this step to the last.
/// A large factor would amplify stiff modes, so then the trapezoidal rule makes a new start.
AlphaWeights alpha_weights(double spectral_radius, double ratio) {
  const double alpha_f = 1 / (1 + spectral_radius);
  const double alpha_m = (3 - spectral_radius) * alpha_f / 2;
  if (ratio > 1.25) return {0.5, 0, alpha_f - alpha_m, 0};
  return {alpha_f * alpha_f / alpha_m, ratio * (1 - alpha_f / alpha_m), alpha_f / alpha_m - 1,
          ratio * (1 - 1 / alpha_m)};
}

/// result = a x + b y + c z, where `result` may be one of the three.
void set_to_sum(Vector<double>& result, double a, const Vector<double>& first, double b,
                const Vector<double>& second, double c, const Vector<double>& third) {
  double* sum = result.view().data();
  const double* x = first.view().data();
  const double* y = second.view().data();
  const double* z = third.view().data();
  for_each_entry(
      {"sum of three", 5}, result.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { sum[i] = a * x[i] + b * y[i] + c * z[i]; });
}

}  // namespace

SecondOrderStep::SecondOrderStep(TimeProblem& problem, const TimeOptions& options,
                                 LinearSolver<double>* solver, TimeResult& counts)
    : problem_(problem),
      options_(options),
      stages_(problem, solver, options.max_newton_iterations, counts),
      span_(first_step(options)) {}

StableReach SecondOrderStep::stable_reach() const {
  // Leapfrog reaches 4. Only 0.1% beyond that a mode grows by 7% in each step, so the errors of an
  // estimate need a margin.
  return is_explicit() ? StableReach{3.99, 3.99, 2} : StableReach{};
}

void SecondOrderStep::resume(double time, const Vector<double>& u, Vector<double>* velocity) {
  work_.use(u.index_map());
  if (!motion_ || motion_->index_map() != u.index_map())
    motion_.emplace(problem_, stages_, options_.start_time, u);
  if (!is_explicit()) check_history(u, *velocity);
  work_[new_state].copy_from(u);
  velocity_ = velocity;
  time_ = time;
  has_acceleration_ = is_acceleration_imposed_ = false;  // The user may have changed F.
}

void SecondOrderStep::check_history(const Vector<double>& u, const Vector<double>& velocity) {
  const auto is_same_state = [&] {
    if (checksum_) return *checksum_ == checksum(u) + checksum(velocity);
    return max_distance(work_[new_state], u) == 0 &&
           max_distance(work_[new_velocity], velocity) == 0;
  };
  if (!has_layout_of(velocity_lag_, u) || !has_layout_of(acceleration_lag_, u)) {
    velocity_lag_ = Vector<double>(u.index_map());
    acceleration_lag_ = Vector<double>(u.index_map());
    last_length_.reset();
  } else if (!last_length_ || !is_same_state()) {
    velocity_lag_.fill(0);
    acceleration_lag_.fill(0);
    last_length_.reset();
  }
  checksum_.reset();
  work_[new_velocity].copy_from(velocity);
}

// The acceleration is left out, since `resume` has it computed from F again.
void SecondOrderStep::save(SolverState& state) {
  state.numbers["start_time"] = options_.start_time;
  state.numbers["longest_step"] = longest_length_;
  if (is_explicit() || !last_length_) return;
  if (!checksum_) checksum_ = checksum(work_[new_state]) + checksum(work_[new_velocity]);
  state.numbers["checksum"] = static_cast<double>(*checksum_);
  state.vectors["velocity_lag"] = velocity_lag_.clone();
  state.vectors["acceleration_lag"] = acceleration_lag_.clone();
}

void SecondOrderStep::restore(SavedState& state) {
  options_.start_time = state.number("start_time");
  longest_length_ = state.optional_number("longest_step", 0).value_or(0);
  if (const auto length = state.optional_number("last_step", least_positive))
    span_ = difference_span(*length);
  if (is_explicit()) return;
  velocity_lag_ = state.take_vector("velocity_lag");
  acceleration_lag_ = state.take_vector("acceleration_lag");
  if (!velocity_lag_.index_map() || !acceleration_lag_.index_map()) return;
  last_length_ = state.number("last_step", least_positive);
  checksum_ = state.count("checksum");
}

void SecondOrderStep::attempt(const Vector<double>& u, const Interval& interval) {
  try {
    require_acceleration();
    if (is_explicit())
      leapfrog(u, interval);
    else
      generalized_alpha(u, interval);
    motion_->impose_derivative(work_[new_velocity], 1, interval.end,
                               difference_span(interval.length));
    if (!std::isfinite(work_[new_state].max_norm() + work_[new_velocity].max_norm()))
      throw SolverError("The solution has become NaN or infinite.");
  } catch (...) {
    stages_.forget_linearization();
    throw;
  }
}

void SecondOrderStep::accept(Vector<double>& u, const Interval& interval) {
  if (!is_explicit()) {
    const AlphaWeights w = alpha_weights(options_.spectral_radius, ratio_to_last(interval));
    const auto renew = [&](Vector<double>& lag, Slot new_rate, const Vector<double>& rate) {
      set_to_sum(lag, w.memory, lag, w.gain, work_[new_rate], -w.gain, rate);
    };
    renew(velocity_lag_, new_velocity, *velocity_);
    renew(acceleration_lag_, new_acceleration, work_[present_acceleration]);
  }
  u.copy_from(work_[new_state]);
  velocity_->copy_from(work_[new_velocity]);
  work_[present_acceleration].swap(work_[new_acceleration]);
  is_acceleration_imposed_ = false;
  time_ = interval.end;
  last_length_ = interval.length;
  span_ = difference_span(interval.length);
  longest_length_ = std::max(longest_length_, interval.length);
}

const Vector<double>* SecondOrderStep::acceleration() {
  if (!motion_) return nullptr;
  require_acceleration();
  if (!is_acceleration_imposed_)
    motion_->impose_derivative(work_[present_acceleration], 2, time_, span_);
  is_acceleration_imposed_ = true;
  return &work_[present_acceleration];
}

// Half a step for the velocity, a whole one for u, and the other half.
void SecondOrderStep::leapfrog(const Vector<double>& u, const Interval& interval) {
  const double h = interval.length;
  const Vector<double>& a = work_[present_acceleration];
  Vector<double>& state = work_[new_state];
  set_to_sum(state, 1, u, h, *velocity_, h * h / 2, a);
  motion_->impose_values(state, u, interval.end);
  motion_->complete(state);
  accelerate(work_[new_acceleration], interval.end, state);
  set_to_sum(work_[new_velocity], 1, *velocity_, h / 2, a, h / 2, work_[new_acceleration]);
}

// With k = implicit h, the new velocity is known up to k a, and the new state up to k^2 a, where a
// is the new acceleration. So M a = -F is the equation of a stage with the weight k^2.
void SecondOrderStep::generalized_alpha(const Vector<double>& u, const Interval& interval) {
  const AlphaWeights w = alpha_weights(options_.spectral_radius, ratio_to_last(interval));
  const double h = interval.length;
  const double k = w.implicit * h;
  Vector<double>& state = work_[new_state];
  Vector<double>& velocity = work_[new_velocity];
  Vector<double>& a = work_[new_acceleration];
  Vector<double>& known_state = a;

  set_to_sum(velocity, 1, *velocity_, h - k, work_[present_acceleration], h * w.lag,
             acceleration_lag_);
  set_to_sum(known_state, k, velocity, h - k, *velocity_, h * w.lag, velocity_lag_);
  known_state.add(1, u);
  problem_.mass(work_[load], known_state);
  state.copy_from(u);
  stages_.solve(state, interval.end, k * k, work_[load]);
  motion_->complete(state);

  // The stage's equation does not magnify the solver's error by the stiffness, as F would. But it
  // divides the rounding of u by k^2.
  if (h < sliver_share * first_step(options_)) {
    accelerate(a, interval.end, state);
  } else {
    a.scale_and_add(-1, 1, state);
    a.scale(1 / (k * k));
  }
  velocity.add(k, a);
}

void SecondOrderStep::accelerate(Vector<double>& a, double time, const Vector<double>& u) {
  stages_.evaluate(work_[load], time, u);
  stages_.invert_mass(a, work_[load]);
  a.scale(-1);
}

// `work_[new_state]` still holds the present state, since no attempt overwrites it before this has
// succeeded.
void SecondOrderStep::require_acceleration() {
  if (!has_acceleration_) accelerate(work_[present_acceleration], time_, work_[new_state]);
  has_acceleration_ = true;
}

double SecondOrderStep::ratio_to_last(const Interval& interval) const {
  return last_length_ ? interval.length / *last_length_ : HUGE_VAL;
}

double SecondOrderStep::difference_span(double length) const {
  return std::max(length, sliver_share * longest_length_);
}

}  // namespace sumac::detail
