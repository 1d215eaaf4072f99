#pragma once

#include "sumac/fields/dirichlet_data.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/residual.h"
#include "sumac/problems/detail/linearization.h"
#include "sumac/solvers/time_problem.h"

namespace sumac {
namespace detail {

/// The mass matrix as a law, whose factor can change from stage to stage.
struct ShiftedMass {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return -at.coefficient(0) * u;
  }
};

}  // namespace detail

/// M du/dt + F(t, u) = 0 as `TimeStepper` takes it. M is the mass matrix of the `MatrixFree`, and F
/// the sum of `terms`, each of which is pointwise physics, or a linear form or kernel. It counts as
/// linear if there is no physics among them. All calls are collective.
class TransientProblem : public TimeProblem {
 public:
  /// Preconditions implicit stages with multigrid.
  template <class Element, class... Terms>
  explicit TransientProblem(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : TransientProblem(MultigridOptions(), matrix_free, terms...) {}

  /// `choice` is `MultigridOptions` or `WithJacobi`, which also suits explicit schemes.
  template <class Choice, class Element, class... Terms>
  TransientProblem(const Choice& choice, const MatrixFree<Element>& matrix_free,
                   const Terms&... terms)
      : residual_(matrix_free, terms...),
        mass_(matrix_free, sumac::mass()),
        mass_is_diagonal_(Element::is_collocated && !has_constraints(matrix_free.space())),
        stage_(stage_of(choice, matrix_free, terms...)) {
    is_linear = !(detail::is_physics<Terms> || ...);
  }

  /// Dirichlet DoFs that it does not cover keep their initial values.
  DirichletData dirichlet_values;
  /// If set, it overwrites `f`, which is subtracted from F and is zero on constrained rows. So a
  /// cell kernel can be given the time. The Jacobian ignores how it depends on `u`.
  std::function<void(Vector<double>& f, double time, const Vector<double>& u)> forcing;

  /// Call this after changing the `PointData` of a stock form among the terms.
  void update() { residual_.update(); }

  void residual(Vector<double>& r, double time, const Vector<double>& u) override {
    residual_.evaluate(r, u, time);
    if (!forcing) return;
    if (!forcing_.index_map()) forcing_ = Vector<double>(mass_.index_map());
    forcing(forcing_, time, u);
    r.add(-1, forcing_);
  }

  void mass(Vector<double>& m, const Vector<double>& u) override { mass_.vmult_plain(m, u); }

  void set_dirichlet_values(double time, Vector<double>& u) override {
    dirichlet_values.apply(time, u);
  }

  MassMatrix mass_matrix() override {
    const auto& jacobi = mass_jacobi_ ? *mass_jacobi_ : mass_jacobi_.emplace(mass_.diagonal());
    return {mass_, jacobi, mass_is_diagonal_};
  }

  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override {
    shift_ = shift;
    return stage_.move_to(time, u);
  }

  PreconditionerRef<double> set_up_preconditioner() override { return stage_.precondition(); }

 private:
  /// Hanging nodes couple their masters in the mass matrix.
  template <int dim>
  static bool has_constraints(const FunctionSpace<dim>& space) {
    return mpi::max(space.communicator(), space.arrays()->constraints.nodes.size()) > 0;
  }

  /// Physics on the cells takes the mass matrix along, which saves a pass over them.
  template <class Choice, class Element, class Law, class... Kept, class... Terms>
  detail::Linearization stage_of(
      const Choice& choice, const MatrixFree<Element>& matrix_free,
      const detail::Physics<detail::EntityKind::cell, Law, Kept...>& first,
      const Terms&... rest) const {
    return {choice, matrix_free, detail::add_mass(first, std::cref(shift_)), rest...};
  }

  template <class Choice, class Element, class First, class... Terms>
  detail::Linearization stage_of(const Choice& choice, const MatrixFree<Element>& matrix_free,
                                 const First& first, const Terms&... rest) const {
    return {choice, matrix_free, first, rest..., physics(detail::ShiftedMass(), std::cref(shift_))};
  }

  Residual<double> residual_;
  Vector<double> forcing_;
  Operator<double> mass_;
  bool mass_is_diagonal_;
  std::optional<Jacobi<double>> mass_jacobi_;
  double shift_ = 0;
  detail::Linearization stage_;
};

}  // namespace sumac
