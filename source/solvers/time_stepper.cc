// Runs the loop over the steps. A `StepController` chooses them, and a `Step` takes them.

#include "sumac/solvers/time_stepper.h"

#include <fmt/format.h>

#include <cmath>

#include "first_order_step.h"
#include "mass_check.h"
#include "second_order_step.h"
#include "stability.h"
#include "step_controller.h"
#include "time_options.h"

namespace sumac {
namespace {

/// The counts of a `TimeResult`, with their names in a checkpoint.
constexpr std::pair<const char*, std::int64_t TimeResult::*> saved_counts[] = {
    {"steps", &TimeResult::steps},
    {"rejected_steps", &TimeResult::rejected_steps},
    {"newton_iterations", &TimeResult::newton_iterations},
    {"linear_iterations", &TimeResult::linear_iterations}};

std::unique_ptr<detail::Step> make_step(TimeProblem& problem, const TimeOptions& options,
                                        LinearSolver<double>* solver, TimeResult& counts) {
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
        solver_(solver),
        step_(make_step(problem, options, solver_, result_)),
        controller_(options, step_->error_order()),
        stability_(problem, step_->stable_reach()) {
    result_.time = options.start_time;
  }

  double time() const { return result_.time; }

  double stability_limit(const Vector<double>& u) {
    check_mass(u);
    return stability_.estimate(time(), u, controller_.limit());
  }

  const Vector<double>& acceleration() {
    if (const Vector<double>* present = step_->acceleration()) return *present;
    throw UsageError(
        "TimeStepper: there is no acceleration before a call of advance(u, velocity, end_time), "
        "whose end time may be the start time.");
  }

  TimeResult advance(Vector<double>& u, Vector<double>* velocity, double end,
                     const decltype(TimeStepper::monitor)& monitor) {
    if (!std::isfinite(end) || end < time() - detail::time_noise(time(), end))
      throw InputError(fmt::format(
          "TimeStepper: the end time is {}, but must be finite and not before the present time {}.",
          end, time()));
    result_.failure.clear();
    detail::require_order(options_.scheme, velocity != nullptr);
    if (velocity == &u)
      throw UsageError("TimeStepper: u and the velocity are the same vector. Give each its own.");
    if (velocity) velocity->require_layout(*u.index_map(), "The velocity");
    check_mass(u);
    resume(u, velocity);
    if (end - time() <= detail::time_noise(time(), end)) result_.time = end;
    while (time() < end && result_.succeeded()) {
      check_mass(u);  // A monitor may have changed the capacity.
      const detail::Interval interval = controller_.next_interval(time(), end);
      if (take_step(u, interval) && monitor) monitor(time(), u);
      // After a checkpoint in the monitor, the run goes on as one that starts from the file.
      if (is_at_checkpoint_) resume(u, velocity);
    }
    if (result_.succeeded()) review_last_step(u);
    return result_;
  }

  detail::SolverState save() {
    require_between_steps();
    detail::SolverState state{"TimeStepper", {{"time", time()}}, {}};
    state.numbers["equation_order"] = detail::equation_order(options_.scheme);
    for (const auto& [name, count] : saved_counts)
      state.numbers[name] = static_cast<double>(result_.*count);
    const bool is_review_due = watches_stability() && stability_.may_have_changed();
    if (is_review_due) state.numbers["stability_check_due"] = 1;
    controller_.save(state);
    step_->save(state);
    drop_unsaved(is_review_due);
    return state;
  }

  /// A state that is refused changes nothing.
  void restore(detail::SavedState state) {
    require_between_steps();
    detail::require_saved_order(options_.scheme, state.count("equation_order"));
    TimeResult result;
    result.time = state.number("time");
    for (const auto& [name, count] : saved_counts) result.*count = state.count(name);
    const bool is_review_due = state.optional_count("stability_check_due").value_or(0) > 0;
    detail::StepController controller(options_, step_->error_order());
    controller.restore(state);
    auto step = make_step(problem_, options_, solver_, result_);
    step->restore(state);

    result_ = result;
    controller_ = controller;
    step_ = std::move(step);
    drop_unsaved(is_review_due);
  }

 private:
  void require_between_steps() const {
    if (is_in_step_)
      throw UsageError(
          "TimeStepper: its state cannot be saved or loaded in the middle of a step. Do that in "
          "the stepper's monitor, or between two calls of advance.");
  }

  /// Returns whether the step was taken.
  bool take_step(Vector<double>& u, const detail::Interval& interval) {
    is_in_step_ = true;
    const auto leave = [](bool* flag) { *flag = false; };
    const std::unique_ptr<bool, decltype(leave)> at_exit(&is_in_step_, leave);
    return is_stable(u, interval) && try_step(u, interval);
  }

  void resume(const Vector<double>& u, Vector<double>* velocity) {
    if (layout_ && !layout_->same_layout(*u.index_map())) {  // The mesh has been adapted.
      step_->renew_solver();
      stability_.restart(/*is_review_due=*/false);
    }
    layout_ = u.index_map();
    step_->resume(time(), u, velocity);
    is_at_checkpoint_ = false;
  }

  /// The run that saves and the one that loads both go on without what the file does not hold.
  void drop_unsaved(bool is_review_due) {
    is_at_checkpoint_ = true;
    step_->renew_solver();
    stability_.restart(is_review_due);
    problem_.drop_preconditioner();
  }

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
  bool watches_stability() const { return !controller_.controls_error() && stability_.has_limit(); }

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
    const double length = controller_.length();
    const double limit = stability_.estimate(time(), u, length);
    if (length > 1.5 * limit)
      result_.failure = fmt::format(
          "Time stepping became unstable before t = {}, with a step of {:.3g}. The stability limit "
          "of this scheme is about {:.3g} there. {}",
          time(), length, limit, remedies());
  }

  bool try_step(Vector<double>& u, const detail::Interval& interval) {
    const LogEvent event("time step");
    double error = 0;
    try {
      if (interval.end == interval.begin)
        throw SolverError("The step is lost in the rounding of the time.");
      step_->attempt(u, interval);
      if (controller_.controls_error()) error = step_->error(u, interval);
    } catch (const SolverError& failure) {
      return reject(interval, 0.5, failure.what());
    }
    if (const auto factor = controller_.judge(interval.length, error))
      return reject(interval, *factor, "The error is above the tolerance.");
    if (watches_stability()) stability_.note_step(detail::max_distance(step_->attempted(), u));
    step_->accept(u, interval);
    result_.time = interval.end;
    ++result_.steps;
    controller_.accept(interval.length, error);
    problem_.on_accepted_step(time(), u);
    return true;
  }

  bool reject(const detail::Interval& interval, double factor, const char* reason) {
    ++result_.rejected_steps;
    // An unstable mode grows for many steps before it overflows, so no retry could undo the harm.
    const bool may_be_unstable = step_->is_explicit() && !controller_.controls_error();
    if (may_be_unstable || !controller_.reject(interval.length, factor))
      result_.failure = fmt::format(
          "Time stepping stopped at t = {}, where a step of {:.3g} failed. {} {}", time(),
          interval.length, reason,
          may_be_unstable
              ? std::string("An explicit scheme may have become unstable. ") + remedies()
              : "A shorter step would be below min_step.");
    return false;
  }

  TimeProblem& problem_;
  TimeOptions options_;
  TimeResult result_;
  /// The user's linear solver, or null.
  LinearSolver<double>* solver_;
  std::unique_ptr<detail::Step> step_;
  detail::StepController controller_;
  detail::Stability stability_;
  /// The layout of `u` in the last call of `advance`.
  std::shared_ptr<const IndexMap> layout_;
  /// Whether the state has been saved or restored since the last `resume`.
  bool is_at_checkpoint_ = false;
  bool is_in_step_ = false;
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

detail::SolverState TimeStepper::save_state() { return run_->save(); }

void TimeStepper::restore_state(detail::SolverState state) {
  run_->restore(detail::SavedState(std::move(state), "TimeStepper"));
}

}  // namespace sumac
