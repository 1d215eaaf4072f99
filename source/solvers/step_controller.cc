#include "step_controller.h"

#include <limits>

namespace sumac::detail {
namespace {

/// A fixed step that was halved after a failure doubles again after this many good ones.
constexpr int steps_before_doubling = 4;

/// So many steps in a row may miss a scaled tolerance, where no shorter step is left.
constexpr int max_forced_steps = 3;

/// Step control takes this share of the step that would just meet the tolerance.
constexpr double step_safety = 0.9;

}  // namespace

double time_noise(double time, double end) {
  return 32 * std::numeric_limits<double>::epsilon() * std::max(std::abs(time), std::abs(end));
}

StepController::StepController(const TimeOptions& options, int error_order)
    : options_(options),
      error_order_(error_order),
      min_step_(options.min_step.value_or(first_step(options) * (controls_error() ? 1e-10 : 1e-3))),
      limit_(first_step(options)) {}

// Splitting what remains evenly leaves no sliver at the end, and lets a linear problem keep its
// Jacobian.
Interval StepController::next_interval(double time, double end) {
  const double remaining = end - time;
  const double noise = time_noise(time, end);
  const double n_steps = std::max(1.0, std::ceil((remaining - noise) / limit_));
  const double length = remaining / n_steps;
  if (std::abs(length - length_) > std::min(noise, 1e-6 * length)) length_ = length;
  return {time, n_steps == 1 ? end : time + length, length_};
}

std::optional<double> StepController::judge(double length, double error) {
  if (!(error <= 1)) {
    const double factor = std::max(0.2, step_safety * std::pow(error, -exponent()));
    if (factor * length >= min_step_ || !may_force(error)) return factor;
  } else if (length > 1e3 * min_step_) {
    forced_steps_ = 0;
  }
  return std::nullopt;
}

// Where data jumps while the solution is all but zero, the error of any step across the jump is a
// fixed share of the solution after it. The shortest step does no harm there.
bool StepController::may_force(double error) {
  return options_.scale_absolute_tolerance && error * options_.relative_tolerance < 1 &&
         options_.relative_tolerance > 0 && !options_.min_step &&
         ++forced_steps_ <= max_forced_steps;
}

bool StepController::reject(double length, double factor) {
  steps_since_rejection_ = 0;
  if (!(factor * length >= min_step_)) return false;
  limit_ = factor * length;
  return true;
}

void StepController::accept(double length, double error) {
  accepted_length_ = length;
  ++steps_since_rejection_;
  if (!controls_error()) {
    if (steps_since_rejection_ % steps_before_doubling == 0)
      limit_ = std::min(2 * limit_, first_step(options_));
    return;
  }
  // Gustafsson's PI controller, whose memory damps the swings at the edge of stability.
  error = std::max(error, 1e-10);
  const double wish =
      step_safety * std::pow(error, -0.7 * exponent()) * std::pow(last_error_, 0.4 * exponent());
  const double factor = std::clamp(wish, 0.2, steps_since_rejection_ > 1 ? 5.0 : 1.0);
  // A step that an output time cut short is no reason to go on slowly.
  limit_ = std::max({factor * length, factor >= 1 ? limit_ : 0, min_step_});
  limit_ = std::min(limit_, options_.max_step.value_or(HUGE_VAL));
  last_error_ = std::max(error, 1e-4);
}

// A limit is saved only where the run has learned it, so that a new `step` holds otherwise.
void StepController::save(SolverState& state) {
  length_ = accepted_length_;
  const bool has_stepped = accepted_length_ > 0;
  if (has_stepped) state.numbers["last_step"] = accepted_length_;
  state.numbers["steps_since_rejection"] = static_cast<double>(steps_since_rejection_);
  const bool is_reduced = limit_ < first_step(options_);
  if (!controls_error()) {
    if (is_reduced) state.numbers["reduced_step"] = limit_;
    return;
  }
  if (has_stepped || limit_ != first_step(options_)) state.numbers["proposed_step"] = limit_;
  state.numbers["last_error"] = last_error_;
  state.numbers["forced_steps"] = static_cast<double>(forced_steps_);
}

void StepController::restore(const SavedState& state) {
  length_ = accepted_length_ = state.optional_number("last_step", least_positive).value_or(0);
  steps_since_rejection_ = state.optional_count("steps_since_rejection").value_or(0);
  last_error_ = state.optional_number("last_error", least_positive).value_or(1);
  forced_steps_ = state.optional_count("forced_steps").value_or(0);
  const char* name = controls_error() ? "proposed_step" : "reduced_step";
  const double longest = controls_error() ? options_.max_step.value_or(HUGE_VAL) : limit_;
  if (const auto saved = state.optional_number(name, least_positive))
    limit_ = std::clamp(*saved, min_step_, longest);
}

}  // namespace sumac::detail
