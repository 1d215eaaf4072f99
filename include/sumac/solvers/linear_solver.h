#pragma once

#include "sumac/solvers/detail/work_vectors.h"
#include "sumac/solvers/null_space.h"
#include "sumac/solvers/preconditioner_ref.h"
#include "sumac/solvers/result.h"

namespace sumac {
namespace detail {
template <class Number>
class LinearSolve;
}

/// What CG, MINRES, GMRES and Richardson share. A solver keeps its work vectors for the next solve.
template <class Number>
class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  /// Solves A x = b from the guess in `x`. Collective.
  [[nodiscard]] SolverResult solve(OperatorRef<Number> A, Vector<Number>& x,
                                   const Vector<Number>& b,
                                   PreconditionerRef<Number> preconditioner = {}) {
    return solve(A, x, b, preconditioner, rule);
  }
  /// Solves A x = b with `own_rule` in place of `rule`, for this solve alone.
  [[nodiscard]] SolverResult solve(OperatorRef<Number> A, Vector<Number>& x,
                                   const Vector<Number>& b,
                                   PreconditionerRef<Number> preconditioner,
                                   const StoppingRule& own_rule);

  StoppingRule rule;
  Monitor monitor;
  /// The null space of A, which a singular A needs. The solver then ignores the part of `b` that
  /// lies in it, and returns the solution that is orthogonal to it. A coupled `Operator` whose
  /// pressure is known only up to a constant needs none: that pressure gets a mean of zero.
  NullSpace<Number> null_space;

 protected:
  LinearSolver(const char* name, const StoppingRule& stopping_rule)
      : rule(stopping_rule), name_(name) {}
  LinearSolver(LinearSolver&&) noexcept = default;
  LinearSolver& operator=(LinearSolver&&) noexcept = default;

 private:
  /// Iterates at least once from the true residual, and may return whenever it wants a fresh one.
  virtual void improve(detail::LinearSolve<Number>& solve) = 0;

  const char* name_;
  Vector<Number> residual_;
  /// A right-hand side that was too large or too small, after scaling.
  Vector<Number> scaled_rhs_;
  detail::WorkVectors<Number> work_;
};

}  // namespace sumac
