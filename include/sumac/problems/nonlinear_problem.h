#pragma once

#include "sumac/physics/residual.h"
#include "sumac/problems/detail/linearization.h"

namespace sumac {

/// F(time, u) = 0 as `Newton` takes it, with the Jacobian and its preconditioner derived from the
/// terms. Each of `terms` is pointwise physics, or a linear form or kernel. All calls are
/// collective.
class NonlinearProblem {
 public:
  /// Preconditions with multigrid.
  template <class Element, class... Terms>
  explicit NonlinearProblem(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : NonlinearProblem(MultigridOptions(), matrix_free, terms...) {}

  /// `choice` is `MultigridOptions`, `WithJacobi` or `WithoutPreconditioner`.
  template <class Choice, class Element, class... Terms>
  NonlinearProblem(const Choice& choice, const MatrixFree<Element>& matrix_free,
                   const Terms&... terms)
      : residual_(matrix_free, terms...), linearization_(choice, matrix_free, terms...) {}

  /// What the laws see as `at.time()`.
  double time = 0;

  /// Call this after changing the `PointData` of a stock form among the terms.
  void update() { residual_.update(); }

  /// See `Residual::evaluate`.
  void residual(Vector<double>& r, const Vector<double>& u) const {
    residual_.evaluate(r, u, time);
  }

  /// What the Dirichlet conditions on `groups` supply at the solution `u`: the force on the body,
  /// or the flux into it, for each component. A node that another group shares counts in full.
  std::vector<double> reaction(const BoundaryGroups& groups, const Vector<double>& u) const {
    Vector<double> r(residual_.index_map());
    residual_.evaluate_all_rows(r, u, time);
    return detail::dirichlet_sums(residual_.space_arrays(), groups, r);
  }

  /// Stores the Jacobian at `u`, and readies its preconditioner. The first call sets both up.
  void linearize(const Vector<double>& u) {
    preconditioner_.reset();
    jacobian_ = &linearization_.move_to(time, u);
    preconditioner_.emplace(linearization_.precondition());
  }

  /// That of the last `linearize`.
  const Operator<double>& jacobian() const {
    require_linearization();
    return *jacobian_;
  }

  PreconditionerRef<double> preconditioner() const {
    require_linearization();
    return *preconditioner_;
  }

 private:
  void require_linearization() const {
    if (!preconditioner_)
      throw UsageError("The NonlinearProblem has no Jacobian yet. Call linearize(u) first.");
  }

  Residual<double> residual_;
  detail::Linearization linearization_;
  const Operator<double>* jacobian_ = nullptr;
  std::optional<PreconditionerRef<double>> preconditioner_;
};

}  // namespace sumac
