#include <fmt/format.h>

#include <cmath>

#include "run/recording.h"
#include "run/solve.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::cli {
namespace {

/// Refuses steps that are known to be unstable from the start.
void require_stable_step(const TimeInput& input, TimeStepper& stepper, const Vector<double>& u,
                         const char* implicit_scheme) {
  if (input.tolerance > 0 || input.absolute_tolerance) return;
  const double duration = input.end - input.start;
  const double step = duration / std::ceil(duration / input.step * (1 - 1e-12));
  const double limit = stepper.stability_limit(u);
  if (step > limit)
    input.step_setting.refuse(fmt::format(
        "This scheme is unstable with such a step: its stability limit on this mesh is about "
        "{:.3g}. Set step = {:.2g}, or take an implicit scheme such as {}.",
        limit, 0.85 * limit, implicit_scheme));
}

/// An implicit step that is longer than the time in which a reaction grows has several roots. A
/// root that has moved far against du/dt is false. `change` is `state` less `last`.
void require_true_root(const Equation& equation, TimeProblem& problem, double time, double step,
                       const Vector<double>& last, const Vector<double>& change) {
  const double growth = -equation.least_decay_rate();
  if (!(growth * step > 1) || change.max_norm() < 0.1 * last.max_norm()) return;
  Vector<double> residual(last.index_map());
  problem.residual(residual, time, last);
  if (residual.dot(change) > 0.1 * residual.l2_norm() * change.l2_norm())
    throw SolverError(
        fmt::format("The step to t = {:g} has found a false root: u has moved against its "
                    "reaction, which grows "
                    "at a rate of {:.3g}. Set step = {:.2g} or less in [time].",
                    time, growth, 0.5 / growth));
}

/// Where the displacement is prescribed, so is the velocity.
void set_boundary_velocity(const Equation& equation, const BoundaryValues& boundary_values,
                           const TimeInput& input, Vector<double>& velocity) {
  const double later = input.start + std::max(1e-5 * input.step, 1e-10 * std::abs(input.start));
  std::visit([&](const auto& cells) { cells.zero_constrained(velocity); }, equation.cells);
  Vector<double> before(velocity.index_map());
  Vector<double> change(velocity.index_map());
  boundary_values.apply(input.start, before);
  boundary_values.apply(later, change);
  change.add(-1, before);
  velocity.add(1 / (later - input.start), change);
}

/// The problem file may have new values for Dirichlet walls that do not change in time, which no
/// step would set. Values that are the same up to rounding stay as they were saved.
void renew_fixed_values(const BoundaryValues& boundary_values, double time, Vector<double>& u) {
  Vector<double> renewed = u.clone();
  Vector<double> change = u.clone();
  boundary_values.apply(time, renewed);
  boundary_values.update(time, change);
  change.add(-1, renewed);
  if (change.max_norm() > 1e-14 * renewed.max_norm()) u.swap(renewed);
}

TimeOptions options_of(const TimeInput& input, const SolverInput& solver) {
  TimeOptions options;
  options.scheme = TimeScheme(input.scheme);
  options.step = input.step;
  options.max_step = input.step;
  options.start_time = input.start;
  options.theta = input.theta;
  options.spectral_radius = input.spectral_radius;
  options.relative_tolerance = input.tolerance;
  options.absolute_tolerance = input.absolute_tolerance.value_or(input.tolerance);
  options.scale_absolute_tolerance = !input.absolute_tolerance;
  options.max_newton_iterations = solver.max_newton_iterations;
  return options;
}

/// Makes the stepper return after the present step.
struct CheckpointIsDue : std::exception {};

/// What the command carries from one step to the next, besides the stepper.
struct StepState {
  /// All that a checkpoint in time holds, but for the cycles.
  std::vector<CheckpointItem> items(const Equation& equation, TimeStepper& stepper,
                                    Recording& recording) {
    const StateSpace& space = equation.state_space;
    std::vector<CheckpointItem> all{item_on(space, "u", u),
                                    item_on(space, "velocity", velocity),
                                    item_on(space, "stepper", stepper),
                                    {"steps", steps},
                                    {"time", time},
                                    {"warning", warning}};
    for (const CheckpointItem& item : recording.items()) all.push_back(item);
    return all;
  }

  Vector<double> u;
  /// An equation of first order keeps the difference quotient of the last step here.
  Vector<double> velocity;
  double time = 0;
  std::int64_t steps = 0;
  /// The first warning, on the Dirichlet values or from a solve.
  std::string warning{};
};

}  // namespace

Solution Solver::in_time(const TimeInput& input, Recording& recording) {
  const bool is_second_order = problem_.is_elasticity;
  const BoundaryValues boundary_values(equation_);
  StepState state{initial_state(input.start, boundary_values),
                  is_second_order
                      ? nodal_values(equation_, problem_.initial, "initial_velocity", input.start)
                      : equation_.create_state(),
                  input.start};
  Vector<double>& u = state.u;
  Vector<double>& velocity = state.velocity;
  if (is_second_order) set_boundary_velocity(equation_, boundary_values, input, velocity);
  equation_.move_to(input.start, u, true);
  const auto problem = ProblemInTime::of(equation_, preconditioner_);
  problem->boundary_values = &boundary_values;
  problem->enclosure = &enclosure_;
  const auto linear_solver = make_linear_solver();
  console_.show_step("Setting up the solver", 0.6);
  TimeStepper stepper(*problem, options_of(input, problem_.solver), *linear_solver);

  if (checkpoints_.is_resuming()) {
    checkpoints_.load(equation_.state_space, state.items(equation_, stepper, recording));
    equation_.from_user_units(u);
    console_.print(fmt::format("Resuming at t = {:g}, after {} steps.", state.time, state.steps));
    renew_fixed_values(boundary_values, state.time, u);
    equation_.move_to(state.time, u, true);
    checkpoints_.defer_signals();
    recording.resume(state.time, u);
  } else {
    require_stable_step(input, stepper, u, is_second_order ? "generalized-alpha" : "sdirk2");
    checkpoints_.defer_signals();
    recording.start(state.time, u);
  }

  Vector<double> last = is_second_order ? Vector<double>() : u.clone();
  const auto take_quotient = [&](double time) {
    velocity.copy_from(u);
    velocity.add(-1, last);
    if (equation_.is_nonlinear() && !problem_.is_flow) {
      equation_.move_to(time, u, true);
      require_true_root(equation_, *problem, time, time - state.time, last, velocity);
    }
    velocity.scale(1 / (time - state.time));
    last.copy_from(u);
  };
  const auto save = [&] {
    recording.secure();
    std::vector<CheckpointItem> items = state.items(equation_, stepper, recording);
    items.emplace_back("end", input.end);
    equation_.to_user_units(u);
    checkpoints_.save(equation_.state_space, items, fmt::format("t = {:g}", state.time));
    equation_.from_user_units(u);
  };
  stepper.monitor = [&](double time, const Vector<double>& /*u*/) {
    if (!is_second_order) take_quotient(time);
    state.time = time;
    recording.add(++state.steps, time, u);
    console_.show_progress(fmt::format("Step {}, t = {:g}", state.steps, time),
                           (time - input.start) / (input.end - input.start));
    if (time != input.end && checkpoints_.is_due(state.steps)) throw CheckpointIsDue();
  };
  const auto advance_to = [&](double end) {
    TimeResult result =
        is_second_order ? stepper.advance(u, velocity, end) : stepper.advance(u, end);
    result.require_success();
    if (state.warning.empty()) state.warning = enclosure_.warning();
    if (state.warning.empty()) state.warning = result.note;
    return result;
  };
  std::optional<TimeResult> finished;
  while (!finished) {
    try {
      finished = advance_to(input.end);
    } catch (const CheckpointIsDue&) {
      // This takes no step, but checks that the last one was stable, and brings the warning.
      advance_to(state.time);
      save();
    }
  }
  if (problem_.checkpoint.file) {
    save();
    // A run that resumes at the end solves for the acceleration anew, so this one does too.
    if (is_second_order) advance_to(input.end);
  }
  checkpoints_.release_signals();
  recording.finish(state.time, u);

  const TimeResult& result = *finished;
  console_.print(fmt::format("Reached t = {:g} in {} steps, with {} linear iterations.",
                             result.time, result.steps, result.linear_iterations));
  if (!state.warning.empty()) results_.warnings.push_back(state.warning);
  results_.n_steps = result.steps;
  results_.newton_iterations = result.newton_iterations;
  results_.linear_iterations = result.linear_iterations;
  return {std::move(u),
          result.time,
          is_second_order ? stepper.acceleration().clone() : std::move(velocity),
          {},
          enclosure_.is_closed()};
}

}  // namespace sumac::cli
