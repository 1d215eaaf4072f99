#pragma once

#include "sumac/multigrid/multigrid.h"
#include "sumac/operators/jacobian.h"
#include "sumac/operators/residual.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac {

/// Makes a `NonlinearProblem` precondition with the diagonal. It compiles no multigrid levels.
struct WithJacobi {};

/// F(time, u) = 0 as `Newton` takes it, with the Jacobian and its preconditioner derived from the
/// terms. Each of `terms` is pointwise physics, or a linear form or kernel. All calls are
/// collective.
class NonlinearProblem {
 public:
  /// Preconditions with multigrid.
  template <class Element, class... Terms>
  explicit NonlinearProblem(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : NonlinearProblem(MultigridSettings(), matrix_free, terms...) {}

  /// A null space in `settings` must live until the first `linearize`.
  template <class Element, class... Terms>
  NonlinearProblem(const MultigridSettings& settings, const MatrixFree<Element>& matrix_free,
                   const Terms&... terms)
      : NonlinearProblem(WithJacobi(), matrix_free, terms...) {
    precondition_ = [this, settings, matrix_free, terms...,
                     multigrid = std::shared_ptr<Multigrid>()]() mutable {
      if (multigrid)
        multigrid->update();
      else
        multigrid = std::make_shared<Multigrid>(settings, matrix_free, jacobian_of(terms)...);
      return PreconditionerRef<double>(*multigrid);
    };
  }

  template <class Element, class... Terms>
  NonlinearProblem(WithJacobi, const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : residual_(matrix_free, terms...), u_(matrix_free.create_vector()) {
    make_jacobian_ = [this, matrix_free, terms...] {
      return Operator<double>(matrix_free, jacobian_of(terms)...);
    };
    precondition_ = [this, jacobi = std::shared_ptr<Jacobi<double>>()]() mutable {
      jacobi = std::make_shared<Jacobi<double>>(jacobian_->diagonal());
      return PreconditionerRef<double>(std::as_const(*jacobi));
    };
  }

  /// Its Jacobian refers to its members.
  NonlinearProblem(NonlinearProblem&&) = delete;

  /// What the laws see as `at.time()`.
  double time = 0;

  /// See `Residual::evaluate`.
  void residual(Vector<double>& r, const Vector<double>& u) const {
    residual_.evaluate(r, u, time);
  }

  /// Stores the Jacobian at `u`, and readies its preconditioner. The first call sets both up.
  void linearize(const Vector<double>& u) {
    preconditioner_.reset();
    u_.copy_from(u);
    if (jacobian_)
      jacobian_->update();
    else
      jacobian_.emplace(make_jacobian_());
    preconditioner_.emplace(precondition_());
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
  template <class Term>
  auto jacobian_of(const Term& term) const {
    return sumac::jacobian(term, u_, std::cref(time));
  }

  void require_linearization() const {
    if (!preconditioner_)
      throw UsageError("The NonlinearProblem has no Jacobian yet. Call linearize(u) first.");
  }

  Residual<double> residual_;
  Vector<double> u_;
  // Both wait for the first linearization, since a law may not be defined at u = 0.
  std::function<Operator<double>()> make_jacobian_;
  /// Owns the preconditioner, and brings it up to date.
  std::function<PreconditionerRef<double>()> precondition_;
  std::optional<Operator<double>> jacobian_;
  std::optional<PreconditionerRef<double>> preconditioner_;
};

}  // namespace sumac
