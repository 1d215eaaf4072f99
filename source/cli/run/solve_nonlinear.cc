#include <fmt/format.h>

#include <algorithm>

#include "run/first_guess.h"
#include "run/solve.h"
#include "run/walls.h"
#include "sumac/solvers/newton.h"

namespace sumac::cli {
namespace {

const char* const guess_advice =
    "If the problem has a solution, set guess in [solver] to a value or a formula near it.";

/// Why `u` is no solution although its residual is small, if so: data that is out of bounds there.
std::optional<std::string> fault_of(Equation& equation, const Vector<double>& u) {
  try {
    equation.move_to(0, u, true);
  } catch (const InputError& error) {
    return error.what();
  }
  return std::nullopt;
}

/// Whether no term changes with a constant that is added to `u`, as with radiation alone at zero.
bool is_floating(Equation& equation, const Vector<double>& u) {
  equation.move_to(0, u);
  const auto is_flat = [](const ReactionTerm& term) {
    return term.slope.min() >= 0 && term.slope.max() <= 0;
  };
  const auto& patches = equation.layout.patches;
  return std::none_of(patches.begin(), patches.end(),
                      [](const Patch& patch) { return patch.input->is_dirichlet; }) &&
         std::all_of(equation.reaction_terms.begin(), equation.reaction_terms.end(), is_flat);
}

double least_entry(const Vector<double>& u) {
  const double top = u.max_norm();
  Vector<double> depth(u.index_map());
  depth.fill(top);
  depth.add(-1, u);
  return top - depth.max_norm();
}

bool is_negative_unlike(const Vector<double>& u, const Vector<double>& boundary_state) {
  return boundary_state.max_norm() > 0 && least_entry(boundary_state) >= 0 &&
         least_entry(u) < -1e-6 * boundary_state.max_norm();
}

/// A rate such as u / (1 + u) has false roots beyond its pole, to which Newton may jump from above.
bool may_have_pole(const Equation& equation) {
  return std::any_of(equation.reaction_terms.begin(), equation.reaction_terms.end(),
                     [](const ReactionTerm& term) { return term.sum.may_have_pole(); });
}

}  // namespace

Solution Solver::nonlinear(const Vector<double>* saved) {
  const SolverInput& input = problem_.solver;
  const BoundaryValues boundary_values(equation_);
  Vector<double> u = saved ? saved->clone() : initial_state(0, boundary_values);
  if (saved) boundary_values.apply(0, u);
  equation_.move_to(0, u);
  const auto linear_solver = make_linear_solver(watch_steady_solve([&] { return u.clone(); }));

  console_.show_step("Setting up the solver", 0.6);
  const auto problem = SteadyProblem::of(equation_, preconditioner_);
  std::unique_ptr<ProblemInTime> pseudo_time;
  const auto in_time = [&]() -> ProblemInTime& {
    if (!pseudo_time) pseudo_time = ProblemInTime::of(equation_, preconditioner_);
    return *pseudo_time;
  };
  Newton newton(*linear_solver, {input.tolerance, 0, input.max_newton_iterations});
  newton.monitor = show_newton_steps();
  const auto linearize = [&](const Vector<double>& state) -> Linearized {
    problem->linearize(state);
    const double slope = equation_.least_slope();
    if (!(slope < 0)) return {problem->jacobian(), problem->preconditioner()};
    // A reaction that grows could resonate, so the shift takes it out.
    in_time().linearize(0, state, -slope);
    return {in_time().jacobian(), preconditioner_.set_up(in_time().jacobian())};
  };
  const bool is_held = equation_.layout.is_held;
  const bool has_guess = saved != nullptr || !problem_.initial.empty();
  if (!has_guess && !is_held)
    u.fill(ambient_value(equation_));
  else if (!has_guess)
    results_.linear_iterations +=
        spread_boundary_values(u, equation_, boundary_values, linearize, *linear_solver);
  const Vector<double> guess = u.clone();
  const auto is_solution = [&](const NewtonResult& result) {
    const bool is_sound = result.converged() && !fault_of(equation_, u);
    count(result, is_sound);
    return is_sound;
  };

  // A singular Jacobian would send Newton anywhere, to a false root too.
  const bool floats = is_floating(equation_, u);
  const NewtonResult first =
      floats ? newton.solve_by_continuation(in_time(), u) : newton.solve(*problem, u);
  if (is_solution(first)) {
    if (!problem_.initial.empty()) return {std::move(u), 0, {}, {}};
    // Where a reaction grows, as a population does, Newton may also find a state that is unstable.
    const bool grows = equation_.least_slope() < 0;
    const bool may_be_false = grows || may_have_pole(equation_);
    // The search for another root needs the default guess.
    if (saved && may_be_false && least_entry(u) < -1e-12 * u.max_norm())
      throw SolverError("The checkpoint has led to a negative root, which may be false.");
    Vector<double> other = initial_state(0, boundary_values);
    if (!saved && may_be_false && is_negative_unlike(u, is_held ? other : guess)) {
      console_.print(
          "Note: This root is negative, unlike the boundary values, so another is sought. The "
          "higher root counts.");
      u.swap(other);
      if (grows) u.copy_from(guess);
      const NewtonResult second =
          grows ? newton.solve_by_continuation(in_time(), u) : newton.solve(*problem, u);
      if (!is_solution(second) || least_entry(u) < least_entry(other)) u.swap(other);
    }
    return {std::move(u), 0, {}, {}};
  }
  // Data that is out of bounds from the start is the better explanation.
  const std::optional<std::string> fault = fault_of(equation_, first.converged() ? u : guess);

  // A limit below the default is a wish to stop early.
  const bool was_cut_short = first.reason == StopReason::iteration_limit &&
                             input.max_newton_iterations < SolverInput().max_newton_iterations;
  const bool continues = !floats && !was_cut_short;
  if (continues) {
    console_.print(
        "Note: Newton's method finds no solution from the guess, so continuation takes over.");
    u.copy_from(guess);
    if (is_solution(newton.solve_by_continuation(in_time(), u))) return {std::move(u), 0, {}, {}};
  }
  if (fault) throw InputError(fmt::format("{} {}", *fault, guess_advice));
  throw SolverError(fmt::format("{}{} {}", first.message(),
                                continues ? " Continuation failed as well." : "", guess_advice));
}

}  // namespace sumac::cli
