// Chooses the steps. A `Step` takes them.

#include "sumac/solvers/time_stepper.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "first_order_step.h"
#include "mass_check.h"
#include "second_order_step.h"
#include "stability.h"
#include "sumac/solvers/cg.h"
#include "time_options.h"

namespace sumac {
namespace {

/// A fixed step that was halved after a failure doubles again after this many good ones.
constexpr int steps_before_doubling = 4;

/// So many steps in a row may miss a scaled tolerance, where no shorter step is left.
constexpr int max_forced_steps = 3;

std::unique_ptr<detail::Step> make_step(TimeProblem& problem, const TimeOptions& options,
                                        LinearSolver<double>& solver, TimeResult& counts) {
  if (detail::is_for_second_order(options.scheme))
    return std::make_unique<detail::SecondOrderStep>(problem, options, solver, counts);
  return std::make_unique<detail::FirstOrderStep>(problem, options, solver, counts);
}

}  // namespace

void TimeResult::require_success() const {
  if (!succeeded()) throw SolverError(failure);
}

class TimeStepper::Run {
 public:
  Run(TimeProblem& problem, const TimeOptions& options, LinearSolver<double>* solver)
      : problem_(problem),
        options_(detail::checked(options)),
        step_(make_step(problem, options, solver ? *solver : default_solver_, result_)),
        stability_(problem, step_->stable_reach()),
        min_step_(options.min_step.value_or(detail::first_step(options) *
                                            (controls_steps() ? 1e-10 : 1e-3))),
        limit_(detail::first_step(options)) {
    result_.time = options.start_time;
  }

  double time() const { return result_.time; }

  double stability_limit(const Vector<double>& u) {
    check_mass(u);
    return stability_.estimate(time(), u, limit_);
  }

  const Vector<double>& acceleration() {
    if (const Vector<double>* present = step_->acceleration()) return *present;
    throw UsageError(
        "TimeStepper: there is no acceleration before a call of advance(u, velocity, end_time), "
        "whose end time may be the start time.");
  }

  TimeResult advance(Vector<double>& u, Vector<double>* velocity, double end,
                     const decltype(TimeStepper::monitor)& monitor) {
    if (!std::isfinite(end) || end < time() - time_noise(end))
      throw InputError(fmt::format(
          "TimeStepper: the end time is {}, but must be finite and not before the present time {}.",
          end, time()));
    result_.failure.clear();
    detail::require_order(options_.scheme, velocity != nullptr);
    if (velocity == &u)
      throw UsageError("TimeStepper: u and the velocity are the same vector. Give each its own.");
    if (velocity) velocity->require_layout(*u.index_map(), "The velocity");
    check_mass(u);
    step_->resume(time(), u, velocity);
    if (end - time() <= time_noise(end)) result_.time = end;
    while (time() < end && result_.succeeded()) {
      check_mass(u);  // A monitor may have changed the capacity.
      const detail::Interval interval = next_interval(end);
      if (is_stable(u, interval) && try_step(u, interval) && monitor) monitor(time(), u);
    }
    if (result_.succeeded()) review_last_step(u);
    return result_;
  }

 private:
  bool controls_steps() const { return step_->error_order() > 0; }

  /// Refuses an M that the scheme cannot take, or on which the problem contradicts itself.
  void check_mass(const Vector<double>& u) {
    if (problem_.is_mass_singular()) detail::require_scheme_for_singular_mass(options_);
    const bool is_second_order = detail::is_for_second_order(options_.scheme);
    // Implicit stages solve the equation of `mass`, whatever their Jacobian has.
    if ((is_second_order || stability_.has_limit()) && !has_checked_mass_matrix_)
      detail::check_mass_matrix(problem_, u, !is_second_order);
    has_checked_mass_matrix_ = true;
  }

  /// The end of a message about an unstable step.
  const char* remedies() const {
    return detail::is_for_second_order(options_.scheme)
               ? "Take shorter steps, or the generalized alpha scheme."
               : "Take shorter steps, step control or an implicit scheme.";
  }

  /// Step control finds the limit of stability by itself.
  bool watches_stability() const { return !controls_steps() && stability_.has_limit(); }

  bool is_stable(const Vector<double>& u, const detail::Interval& interval) {
    if (!watches_stability()) return true;
    const double limit = stability_.limit_before(interval, u);
    if (interval.length <= limit) return true;
    result_.failure = fmt::format(
        "Time stepping stopped at t = {}, where a step of {:.3g} is unstable. The stability limit "
        "of this scheme is about {:.3g} there. {}",
        time(), interval.length, limit, remedies());
    return false;
  }

  /// No later step would find out that the limit has fallen during the last one.
  void review_last_step(const Vector<double>& u) {
    if (!watches_stability() || !stability_.may_have_changed()) return;
    const double limit = stability_.estimate(time(), u, length_);
    if (length_ > 1.5 * limit)
      result_.failure = fmt::format(
          "Time stepping became unstable before t = {}, with a step of {:.3g}. The stability limit "
          "of this scheme is about {:.3g} there. {}",
          time(), length_, limit, remedies());
  }

  /// Times that differ by less than this differ by rounding alone.
  double time_noise(double end) const {
    return 32 * std::numeric_limits<double>::epsilon() * std::max(std::abs(time()), std::abs(end));
  }

  /// Splits what remains evenly, which leaves no sliver at the end, and lets a linear problem keep
  /// its Jacobian.
  detail::Interval next_interval(double end) {
    const double remaining = end - time();
    const double n_steps = std::max(1.0, std::ceil((remaining - time_noise(end)) / limit_));
    const double length = remaining / n_steps;
    if (std::abs(length - length_) > std::min(time_noise(end), 1e-6 * length)) length_ = length;
    return {time(), n_steps == 1 ? end : time() + length, length_};
  }

  bool try_step(Vector<double>& u, const detail::Interval& interval) {
    const LogEvent event("time step");
    double error = 0;
    try {
      if (interval.end == interval.begin)
        throw SolverError("The step is lost in the rounding of the time.");
      step_->attempt(u, interval);
      if (controls_steps()) error = step_->error(u, interval);
    } catch (const SolverError& failure) {
      return reject(interval, 0.5, failure.what());
    }
    if (!(error <= 1)) {
      const double factor = std::max(0.2, safety * std::pow(error, -exponent()));
      if (factor * interval.length >= min_step_ || !may_force(error))
        return reject(interval, factor, "The error is above the tolerance.");
    } else if (interval.length > 1e3 * min_step_) {
      forced_steps_ = 0;
    }
    if (watches_stability()) stability_.note_step(detail::max_distance(step_->attempted(), u));
    step_->accept(u, interval);
    result_.time = interval.end;
    ++result_.steps;
    plan_next(interval.length, error);
    return true;
  }

  /// Where data jumps while the solution is all but zero, the error of any step across the jump is
  /// a fixed share of the solution after it. The shortest step does no harm there.
  bool may_force(double error) {
    return options_.scale_absolute_tolerance && error * options_.relative_tolerance < 1 &&
           options_.relative_tolerance > 0 && !options_.min_step &&
           ++forced_steps_ <= max_forced_steps;
  }

  bool reject(const detail::Interval& interval, double factor, const char* reason) {
    ++result_.rejected_steps;
    steps_since_rejection_ = 0;
    // Such steps grow for a long time before they overflow, so no retry could undo the harm.
    const bool may_be_unstable = step_->is_explicit() && !controls_steps();
    if (!may_be_unstable && factor * interval.length >= min_step_)
      limit_ = factor * interval.length;
    else
      result_.failure = fmt::format(
          "Time stepping stopped at t = {}, where a step of {:.3g} failed. {} {}", time(),
          interval.length, reason,
          may_be_unstable
              ? std::string("An explicit scheme may have become unstable. ") + remedies()
              : "A shorter step would be below min_step.");
    return false;
  }

  void plan_next(double length, double error) {
    ++steps_since_rejection_;
    if (!controls_steps()) {
      if (steps_since_rejection_ % steps_before_doubling == 0)
        limit_ = std::min(2 * limit_, detail::first_step(options_));
      return;
    }
    // Gustafsson's PI controller, whose memory damps the swings at the edge of stability.
    error = std::max(error, 1e-10);
    const double wish =
        safety * std::pow(error, -0.7 * exponent()) * std::pow(last_error_, 0.4 * exponent());
    const double factor = std::clamp(wish, 0.2, steps_since_rejection_ > 1 ? 5.0 : 1.0);
    // A step that an output time cut short is no reason to go on slowly.
    limit_ = std::max({factor * length, factor >= 1 ? limit_ : 0, min_step_});
    limit_ = std::min(limit_, options_.max_step.value_or(HUGE_VAL));
    last_error_ = std::max(error, 1e-4);
  }

  double exponent() const { return 1.0 / step_->error_order(); }

  static constexpr double safety = 0.9;

  TimeProblem& problem_;
  TimeOptions options_;
  TimeResult result_;
  CG<double> default_solver_;
  std::unique_ptr<detail::Step> step_;
  detail::Stability stability_;
  double min_step_;
  /// The longest that the next step may be.
  double limit_;
  double length_ = 0;
  double last_error_ = 1;
  std::int64_t steps_since_rejection_ = 0;
  int forced_steps_ = 0;
  bool has_checked_mass_matrix_ = false;
};

TimeStepper::TimeStepper(TimeProblem& problem, const TimeOptions& options)
    : run_(std::make_unique<Run>(problem, options, nullptr)) {}

TimeStepper::TimeStepper(TimeProblem& problem, const TimeOptions& options,
                         LinearSolver<double>& solver)
    : run_(std::make_unique<Run>(problem, options, &solver)) {}

TimeStepper::TimeStepper(TimeStepper&&) noexcept = default;
TimeStepper& TimeStepper::operator=(TimeStepper&&) noexcept = default;
TimeStepper::~TimeStepper() = default;

TimeResult TimeStepper::advance(Vector<double>& u, double end_time) {
  return run_->advance(u, nullptr, end_time, monitor);
}

TimeResult TimeStepper::advance(Vector<double>& u, Vector<double>& velocity, double end_time) {
  return run_->advance(u, &velocity, end_time, monitor);
}

const Vector<double>& TimeStepper::acceleration() const { return run_->acceleration(); }

double TimeStepper::time() const { return run_->time(); }

double TimeStepper::stability_limit(const Vector<double>& u) { return run_->stability_limit(u); }

}  // namespace sumac
