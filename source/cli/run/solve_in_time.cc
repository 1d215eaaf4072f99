#include <fmt/core.h>

#include <cmath>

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

/// An implicit step that is longer than the time in which a reaction grows has several roots. One
/// that has moved far against the flow is false. `change` is `state` less `last`.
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

}  // namespace

Solution Solver::in_time(const TimeInput& input, const Observer& observe) {
  const BoundaryValues boundary_values(equation_);
  Vector<double> u = initial_state(input.start, boundary_values);
  equation_.move_to(input.start, u, true);
  const auto problem = ProblemInTime::of(equation_, preconditioner_);
  problem->boundary_values = &boundary_values;
  const auto linear_solver = make_linear_solver();
  console_.show_step("Setting up the solver", 0.6);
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
  options.max_newton_iterations = problem_.solver.max_newton_iterations;
  TimeStepper stepper(*problem, options, *linear_solver);
  require_stable_step(input, stepper, u, problem_.is_elasticity ? "generalized-alpha" : "sdirk2");

  std::int64_t step = 0;
  double last_time = input.start;
  // Diffusion has no velocity of its own, and keeps the difference quotient of the last step there.
  const bool is_second_order = problem_.is_elasticity;
  Vector<double> velocity =
      nodal_values(equation_, problem_.initial, "initial_velocity", input.start);
  if (is_second_order) set_boundary_velocity(equation_, boundary_values, input, velocity);
  Vector<double> last = is_second_order ? Vector<double>() : u.clone();
  const auto take_quotient = [&](double time, const Vector<double>& state) {
    velocity.copy_from(state);
    velocity.add(-1, last);
    if (equation_.is_nonlinear()) {
      equation_.move_to(time, state, true);
      require_true_root(equation_, *problem, time, time - last_time, last, velocity);
    }
    velocity.scale(1 / (time - last_time));
    last.copy_from(state);
    last_time = time;
  };
  stepper.monitor = [&](double time, const Vector<double>& state) {
    if (!is_second_order) take_quotient(time, state);
    observe(++step, time, state);
    console_.show_progress(fmt::format("Step {}, t = {:g}", step, time),
                           (time - input.start) / (input.end - input.start));
  };
  observe(step, input.start, u);
  const TimeResult result =
      is_second_order ? stepper.advance(u, velocity, input.end) : stepper.advance(u, input.end);
  result.require_success();
  console_.print(fmt::format("Reached t = {:g} in {} steps, with {} linear iterations.",
                             result.time, result.steps, result.linear_iterations));
  if (!result.note.empty()) results_.warnings.push_back(result.note);
  results_.n_steps = result.steps;
  results_.newton_iterations = result.newton_iterations;
  results_.linear_iterations = result.linear_iterations;
  return {std::move(u),
          result.time,
          is_second_order ? stepper.acceleration().clone() : std::move(velocity),
          {}};
}

}  // namespace sumac::cli
