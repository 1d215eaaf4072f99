#pragma once

#include <functional>

#include "sumac/solvers/linear_solver.h"

namespace sumac {

class TimeProblem;

/// `iterations` counts Newton steps.
struct NewtonResult : SolverResult {
  /// The sum over all inner solves.
  int linear_iterations = 0;
};

namespace detail {

struct NewtonCallbacks {
  std::function<void(Vector<double>& r, const Vector<double>& u)> residual;
  /// A problem may return its Jacobian and preconditioner by value, so they last only for a call.
  using Use = std::function<void(OperatorRef<double>, PreconditionerRef<double>)>;
  /// Linearizes at `u`, and calls `use` unless that is empty.
  std::function<void(const Vector<double>& u, const Use& use)> linearize;
  /// `OperatorRef::complete` of the last Jacobian.
  std::function<void(Vector<double>& u)> complete;
};

/// Collective. Whether any rank has hanging or periodic nodes.
bool has_dependent_nodes(const Vector<double>& u);

}  // namespace detail

/// Newton's method for F(u) = 0, with a backtracking line search.
class Newton {
 public:
  /// `linear_solver` must outlive this object. Its null space holds for F, too.
  explicit Newton(LinearSolver<double>& linear_solver, const StoppingRule& stopping_rule = {})
      : rule(stopping_rule), linear_solver_(&linear_solver) {}

  /// Improves the guess in `u`, whose Dirichlet values stay as they are. If the Jacobian is an
  /// `Operator`, hanging and periodic nodes get the function's values. After a failure, `u` is the
  /// last iterate that was accepted. Collective. A problem has these members:
  ///
  ///     void residual(Vector<double>& r, const Vector<double>& u);  // zero on constrained rows
  ///     void linearize(const Vector<double>& u);
  ///     jacobian();        // the operator at the last linearization
  ///     preconditioner();  // for it
  template <class Problem>
  [[nodiscard]] NewtonResult solve(Problem& problem, Vector<double>& u) {
    detail::NewtonCallbacks erased;
    erased.residual = [&](auto& r, const auto& at) { problem.residual(r, at); };
    erased.linearize = [&](const auto& at, const auto& use) {
      problem.linearize(at);
      if (use) use(problem.jacobian(), problem.preconditioner());
    };
    erased.complete = [&](auto& x) { OperatorRef<double>(problem.jacobian()).complete(x); };
    return iterate(erased, u);
  }

  /// Solves F(time, u) = 0 from a guess that is too far for `solve`, or whose Jacobian is singular.
  /// It follows M du/dt + F(time, u) = 0 with ever longer steps, and calls `solve` near the steady
  /// state. `iterations` includes those steps, of which it tries four for each that `rule` allows.
  [[nodiscard]] NewtonResult solve_by_continuation(TimeProblem& problem, Vector<double>& u,
                                                   double time = 0);

  StoppingRule rule;
  Monitor monitor;
  /// Solves each linear system only as accurately as the step deserves (Eisenstat and Walker). If
  /// false, the linear solver's own tolerances hold.
  bool inexact = true;

 private:
  NewtonResult iterate(const detail::NewtonCallbacks& problem, Vector<double>& u);

  LinearSolver<double>* linear_solver_;
  detail::WorkVectors<double> work_;
};

}  // namespace sumac
