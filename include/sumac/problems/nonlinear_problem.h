#pragma once

#include "sumac/physics/residual.h"
#include "sumac/problems/detail/history.h"
#include "sumac/problems/detail/known_solutions.h"
#include "sumac/problems/detail/linearization.h"

namespace sumac {

/// F(time, u) = 0 as `Newton` takes it, with the Jacobian and its preconditioner derived from the
/// terms. Each of `terms` is pointwise physics, or a linear form or kernel. All calls are
/// collective.
class NonlinearProblem {
 public:
  /// Preconditions with multigrid, which on a `MixedSpace` serves the blocks of the fields.
  template <class Element, class... Terms>
  explicit NonlinearProblem(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : NonlinearProblem(MultigridOptions(), matrix_free, terms...) {}

  /// `choice` is `MultigridOptions`, `WithJacobi`, `WithDirectSolver` or `WithoutPreconditioner`.
  template <class Choice, class Element, class... Terms>
  NonlinearProblem(const Choice& choice, const MatrixFree<Element>& matrix_free,
                   const Terms&... terms)
      : residual_(matrix_free, terms...),
        linearization_(choice, matrix_free, terms...),
        history_updates_(matrix_free, terms...),
        known_solutions_(matrix_free.domain()->constraints) {}

  /// What the laws see as `at.time()`.
  double time = 0;

  /// Call this after changing the `PointData` of a stock form among the terms.
  void update() { residual_.update(); }

  /// See `Residual::evaluate`.
  void residual(Vector<double>& r, const Vector<double>& u) const {
    residual_.evaluate(r, u, time);
  }

  /// What the Dirichlet conditions on `groups` supply at the solution `u`: the force on the body,
  /// or the flux into it, for each component of each field. A node that another group shares counts
  /// in full.
  std::vector<double> reaction(const BoundaryGroups& groups, const Vector<double>& u) const {
    Vector<double> r(residual_.index_map());
    residual_.evaluate_all_rows(r, u, time);
    return detail::dirichlet_sums(residual_.space_arrays(), groups, r);
  }

  /// Accepts `u` as the state from which the next step starts, and advances the history of each law
  /// that has
  ///
  ///     template <class U, class Gradient, class At>
  ///     SUMAC_FUNCTION auto next_history(const U& u, const Gradient& grad_u, const At& at) const;
  ///
  /// Such a law's first coefficient is a `PointData`, which that result replaces. No other call
  /// changes it.
  void commit(const Vector<double>& u) {
    u.require_layout(*residual_.index_map(), "The vector to commit");
    history_updates_.apply(u, time);
    known_solutions_.set_committed(u);
  }

  /// Sets `u` to what was last committed, with the Dirichlet values of that step.
  void roll_back(Vector<double>& u) const { known_solutions_.restore_committed(u); }

  /// Stores the Jacobian at `u`, and readies its preconditioner. The first call sets both up.
  void linearize(const Vector<double>& u) {
    preconditioner_.reset();
    jacobian_ = &linearization_.move_to(time, u);
    preconditioner_.emplace(linearization_.precondition());
  }

  /// The Jacobian of the last `linearize`.
  const Operator<double>& jacobian() const {
    require_linearization();
    return *jacobian_;
  }

  PreconditionerRef<double> preconditioner() const {
    require_linearization();
    return *preconditioner_;
  }

  /// \cond INTERNAL
  detail::KnownSolutions& known_solutions() { return known_solutions_; }
  detail::SolverState save_state();
  void restore_state(detail::SolverState state);
  /// \endcond

 private:
  void require_linearization() const {
    if (!preconditioner_)
      throw UsageError("The NonlinearProblem has no Jacobian yet. Call linearize(u) first.");
  }

  Residual<double> residual_;
  detail::Linearization linearization_;
  detail::HistoryUpdates history_updates_;
  detail::KnownSolutions known_solutions_;
  const Operator<double>* jacobian_ = nullptr;
  std::optional<PreconditionerRef<double>> preconditioner_;
};

}  // namespace sumac
