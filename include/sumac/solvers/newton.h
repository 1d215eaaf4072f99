#pragma once

#include <functional>

#include "sumac/solvers/linear_solver.h"

namespace sumac {

class TimeProblem;

/// How a Newton solve went. `iterations` counts Newton steps.
struct NewtonResult : SolverResult {
  /// The iterations of all linear solves together.
  int linear_iterations = 0;
};

namespace detail {

struct NewtonCallbacks {
  std::function<void(Vector<double>& r, const Vector<double>& u)> residual;
  /// A problem may return its Jacobian and preconditioner by value, so they last only for one call
  /// of a `Use`.
  using Use = std::function<void(OperatorRef<double>, PreconditionerRef<double>)>;
  /// Linearizes at `u`, and calls `use` unless that is empty.
  std::function<void(const Vector<double>& u, const Use& use)> linearize;
  /// `OperatorRef::complete` of the last Jacobian.
  std::function<void(Vector<double>& u)> complete;

  // These are empty unless the problem has `KnownSolutions`.
  std::function<const Vector<double>*(const Vector<double>& u, Vector<double>& change,
                                      Vector<double>& work)>
      origin_of;
  bool has_committed = false;
  /// `Operator::vmult_plain` of the last Jacobian.
  std::function<void(Vector<double>& dst, const Vector<double>& src)> apply_plain;
};

template <class Problem, class = void>
inline constexpr bool has_known_solutions = false;
template <class Problem>
inline constexpr bool has_known_solutions<
    Problem, std::void_t<decltype(std::declval<Problem&>().known_solutions()),
                         decltype(&std::decay_t<
                                  decltype(std::declval<Problem&>().jacobian())>::vmult_plain)>> =
    true;

/// Collective. Whether any rank has hanging or periodic nodes.
bool has_dependent_nodes(const Vector<double>& u);

}  // namespace detail

/// Newton's method for F(u) = 0, with a backtracking line search.
class Newton {
 public:
  /// `linear_solver` must outlive this object. Its null space holds for F, too. So does a free
  /// constant in the pressure of a coupled Jacobian, and that pressure gets a mean of zero.
  explicit Newton(LinearSolver<double>& linear_solver, const StoppingRule& stopping_rule = {})
      : rule(stopping_rule), linear_solver_(&linear_solver) {}

  /// Improves the guess in `u`, whose Dirichlet values stay as they are. If the Jacobian is an
  /// `Operator`, hanging and periodic nodes get the function's values. After a failure, `u` is the
  /// last iterate that was accepted. Collective. A problem has these members:
  ///
  ///     void residual(Vector<double>& r, const Vector<double>& u);  // zero on constrained rows
  ///     void linearize(const Vector<double>& u);
  ///     jacobian();        // the operator at the last linearization
  ///     preconditioner();  // its preconditioner
  ///
  /// If `u` differs from the last or the committed solution of a `NonlinearProblem` only in its
  /// Dirichlet values, the first step is a predictor: it solves the linearization at that solution
  /// for their change.
  template <class Problem>
  [[nodiscard]] NewtonResult solve(Problem& problem, Vector<double>& u) {
    detail::NewtonCallbacks erased;
    erased.residual = [&](auto& r, const auto& at) { problem.residual(r, at); };
    erased.linearize = [&](const auto& at, const auto& use) {
      problem.linearize(at);
      if (use) use(problem.jacobian(), problem.preconditioner());
    };
    erased.complete = [&](auto& x) { OperatorRef<double>(problem.jacobian()).complete(x); };
    if constexpr (detail::has_known_solutions<Problem>) {
      erased.origin_of = [&](const auto& guess, auto& change, auto& work) {
        return problem.known_solutions().origin_of(guess, change, work);
      };
      erased.has_committed = problem.known_solutions().has_committed();
      erased.apply_plain = [&](auto& y, const auto& x) { problem.jacobian().vmult_plain(y, x); };
    }
    NewtonResult result = iterate(erased, u);
    if constexpr (detail::has_known_solutions<Problem>)
      if (result.converged()) problem.known_solutions().set_latest(u);
    return result;
  }

  /// Solves F(time, u) = 0 from a guess that is too far for `solve`, or whose Jacobian is singular.
  /// It follows M du/dt + F(time, u) = 0 with ever longer steps, and calls `solve` near the steady
  /// state. `iterations` includes those steps, of which it tries four for each that `rule` allows.
  [[nodiscard]] NewtonResult solve_by_continuation(TimeProblem& problem, Vector<double>& u,
                                                   double time = 0);

  StoppingRule rule;
  Monitor monitor;
  /// Solves each linear system only as accurately as the step needs (Eisenstat and Walker). If
  /// false, the linear solver's own tolerances hold.
  bool inexact = true;

 private:
  NewtonResult iterate(const detail::NewtonCallbacks& problem, Vector<double>& u);

  LinearSolver<double>* linear_solver_;
  detail::WorkVectors<double> work_;
};

}  // namespace sumac
