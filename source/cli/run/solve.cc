#include "run/solve.h"

#include <fmt/core.h>

#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/lobpcg.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::cli {
namespace {

/// As `Newton` takes it.
struct SteadyProblem {
  void residual(Vector<double>& r, const Vector<double>& u) { equation.residual(r, 0, u); }
  void linearize(const Vector<double>& u) { matrix = &derivative.linearize(0, u); }
  const Operator<double>& jacobian() const { return *matrix; }
  PreconditionerRef<double> preconditioner() { return derivative.precondition(); }

  Equation& equation;
  Jacobian& derivative;
  const Operator<double>* matrix = nullptr;
};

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

Solver::Solver(Equation& equation, const AnySpace& space, Console& console, Results& results)
    : problem_(equation.layout.problem),
      console_(console),
      results_(results),
      equation_(equation),
      jacobian_(equation_, space) {}

Vector<double> Solver::initial_state(double time, BoundaryValues& boundary_values) const {
  const detail::SpaceArrays& space = *equation_.cells->space;
  Vector<double> u(space.index_map);
  if (problem_.initial) interpolate(space, *problem_.initial, time, u);
  boundary_values.apply(time, u);
  return u;
}

std::unique_ptr<LinearSolver<double>> Solver::make_linear_solver() const {
  const SolverInput& input = problem_.solver;
  const StoppingRule rule{input.tolerance, 0, input.max_iterations};
  const bool is_definite =
      !equation_.is_nonlinear() && !equation_.jacobian_uses_time() && jacobian_.least_slope() >= 0;
  if (input.method == SolverInput::cg || (input.method == SolverInput::automatic && is_definite))
    return std::make_unique<CG<double>>(rule);
  auto gmres = std::make_unique<GMRES<double>>(rule);
  gmres->restart = input.restart;
  gmres->flexible = input.preconditioner == SolverInput::multigrid;
  return gmres;
}

Solution Solver::steady() {
  const SolverInput& input = problem_.solver;
  BoundaryValues boundary_values(equation_.layout, *equation_.cells->space);
  Vector<double> u = initial_state(0, boundary_values);
  equation_.move_to(0, u);
  const auto linear_solver = make_linear_solver();
  linear_solver->monitor = console_.monitor("Linear", input.tolerance);

  console_.show_step("Setting up the solver", 0.6);
  if (equation_.is_nonlinear()) {
    SteadyProblem problem{equation_, jacobian_};
    Newton newton(*linear_solver, {input.tolerance, 0, input.max_newton_iterations});
    newton.monitor = [&](int iteration, double residual) {
      console_.print(fmt::format("Newton step {}: residual {:.3e}", iteration, residual));
    };
    try {
      const NewtonResult result = newton.solve(problem, u);
      result.require_success();
      results_.newton_iterations = result.iterations;
      results_.linear_iterations = result.linear_iterations;
      console_.print(result.message());
    } catch (const Error&) {
      // Data that is out of bounds from the start is the better explanation.
      equation_.move_to(0, initial_state(0, boundary_values), true);
      throw;
    }
    equation_.move_to(0, u, true);
    return {std::move(u), 0, {}, {}};
  }

  // The tolerance refers to the right-hand side, so a guess must not be part of that.
  Vector<double> correction(u.index_map());
  Vector<double> r(u.index_map());
  if (problem_.initial) {
    u.fill(0);
    boundary_values.apply(0, u);
  }
  equation_.residual(r, 0, u);
  const Operator<double>& A = jacobian_.linearize(0, u);
  const SolverResult result = linear_solver->solve(A, correction, r, jacobian_.precondition());
  result.require_success();
  console_.print(result.message());
  results_.linear_iterations = result.iterations;
  u.add(-1, correction);
  return {std::move(u), 0, {}, {}};
}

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
  options.relative_tolerance = options.absolute_tolerance = input.tolerance;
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

Solution Solver::eigenpairs(const EigenInput& input, const ProcessGrid& grid, bool is_singular) {
  if (equation_.is_nonlinear())
    input.count_setting.refuse("An eigenproblem must be linear in u, and this equation is not.");
  const auto& layout = equation_.cells->space->index_map;
  const Vector<double> zero(layout);
  equation_.move_to(0, zero);
  // The preconditioner is that of K + shift M, in which no potential is negative.
  const double shift = -std::min(0.0, least_slope(equation_.reaction_terms[0]));
  const double size = Bounds(*equation_.cells->space->mesh, layout->communicator()).diameter();
  if (is_singular || shift > 0) jacobian_.regularization = 1 / (size * size);
  console_.show_step("Setting up the solver", 0.6);
  jacobian_.linearize(0, zero, shift);
  const PreconditionerRef<double> preconditioner = jacobian_.precondition();

  const SolverInput& solver = problem_.solver;
  LOBPCG lobpcg({solver.tolerance, 0, solver.max_iterations});
  lobpcg.monitor = console_.monitor("LOBPCG", solver.tolerance);
  EigenResult result = lobpcg.solve(grid, jacobian_.linearize(0, zero), equation_.mass(), layout,
                                    input.count, preconditioner);
  result.require_success();
  console_.print(result.message());
  results_.eigenvalues = result.eigenvalues;
  results_.linear_iterations = result.iterations;
  Vector<double> first = result.modes[0].clone();
  return {std::move(first), 0, {}, std::move(result.modes)};
}

}  // namespace sumac::cli
