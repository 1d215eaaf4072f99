#include <fmt/core.h>

#include "run/solve.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::cli {
namespace {

class ProblemInTime final : public TimeProblem {
 public:
  ProblemInTime(Equation& equation, Jacobian& jacobian, BoundaryValues& boundary_values)
      : equation_(equation), jacobian_(jacobian), boundary_values_(boundary_values) {
    is_linear = !equation.is_nonlinear() && !equation.jacobian_uses_time();
  }

  void residual(Vector<double>& r, double time, const Vector<double>& u) override {
    equation_.residual(r, time, u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override {
    equation_.mass().vmult_plain(m, u);
  }
  void set_dirichlet_values(double time, Vector<double>& u) override {
    boundary_values_.apply(time, u);
  }
  MassMatrix mass_matrix() override {
    const auto& jacobi = jacobi_ ? *jacobi_ : jacobi_.emplace(equation_.mass().diagonal());
    return {equation_.mass(), jacobi, false};
  }
  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override {
    return jacobian_.linearize(time, u, shift);
  }
  PreconditionerRef<double> set_up_preconditioner() override { return jacobian_.precondition(); }

 private:
  Equation& equation_;
  Jacobian& jacobian_;
  BoundaryValues& boundary_values_;
  std::optional<Jacobi<double>> jacobi_;
};

}  // namespace

Solution Solver::in_time(const TimeInput& input, const Observer& observe) {
  BoundaryValues boundary_values(equation_.layout, *equation_.cells->space);
  Vector<double> u = initial_state(input.start, boundary_values);
  equation_.move_to(input.start, u, true);
  ProblemInTime problem(equation_, jacobian_, boundary_values);
  const auto linear_solver = make_linear_solver();
  console_.show_step("Setting up the solver", 0.6);
  TimeOptions options;
  options.scheme = TimeScheme(input.scheme);
  options.step = input.step;
  options.start_time = input.start;
  options.theta = input.theta;
  options.relative_tolerance = input.tolerance;
  options.absolute_tolerance = input.absolute_tolerance.value_or(input.tolerance);
  options.max_newton_iterations = problem_.solver.max_newton_iterations;
  TimeStepper stepper(problem, options, *linear_solver);

  std::int64_t step = 0;
  double last_time = input.start;
  Vector<double> last = u.clone();
  Vector<double> rate(u.index_map());
  stepper.monitor = [&](double time, const Vector<double>& state) {
    if (equation_.is_nonlinear()) equation_.move_to(time, state, true);
    rate.swap(last);
    rate.scale_and_add(-1 / (time - last_time), 1 / (time - last_time), state);
    last.copy_from(state);
    last_time = time;
    observe(++step, time, state);
    console_.show_progress(fmt::format("Step {}, t = {:g}", step, time),
                           (time - input.start) / (input.end - input.start));
  };
  observe(step, input.start, u);
  const TimeResult result = stepper.advance(u, input.end);
  result.require_success();
  console_.print(fmt::format("Reached t = {:g} in {} steps, with {} linear iterations.",
                             result.time, result.steps, result.linear_iterations));
  results_.n_steps = result.steps;
  results_.newton_iterations = result.newton_iterations;
  results_.linear_iterations = result.linear_iterations;
  return {std::move(u), result.time, std::move(rate), {}};
}

}  // namespace sumac::cli
