#pragma once

#include <functional>

#include "sumac/solvers/linear_solver.h"

namespace sumac {

/// `iterations` counts Newton steps.
struct NewtonResult : SolverResult {
  /// The sum over all inner solves.
  int linear_iterations = 0;
};

namespace detail {

struct NewtonCallbacks {
  std::function<void(Vector<double>& r, const Vector<double>& u)> residual;
  /// Solves J(u) step = r.
  std::function<SolverResult(const Vector<double>& u, Vector<double>& step, const Vector<double>& r,
                             const StoppingRule& rule)>
      solve_linearized;
};

}  // namespace detail

/// Newton's method for F(u) = 0, with a backtracking line search.
class Newton {
 public:
  /// `linear_solver` must outlive this object. Its null space holds for F, too.
  explicit Newton(LinearSolver<double>& linear_solver, const StoppingRule& stopping_rule = {})
      : rule(stopping_rule), linear_solver_(&linear_solver) {}

  /// Improves the guess in `u`, whose constrained rows stay as they are. After a failure, `u` is
  /// the last iterate that was accepted. Collective. A problem has these members:
  ///
  ///     void residual(Vector<double>& r, const Vector<double>& u);  // zero on constrained rows
  ///     void linearize(const Vector<double>& u);
  ///     jacobian();        // the operator at the last linearization
  ///     preconditioner();  // for it
  template <class Problem>
  [[nodiscard]] NewtonResult solve(Problem& problem, Vector<double>& u) {
    detail::NewtonCallbacks erased;
    erased.residual = [&](auto& r, const auto& at) { problem.residual(r, at); };
    erased.solve_linearized = [&](const auto& at, auto& step, const auto& r, const auto& inner) {
      problem.linearize(at);
      return linear_solver_->solve(problem.jacobian(), step, r, problem.preconditioner(), inner);
    };
    return iterate(erased, u);
  }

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
