#pragma once

#include <typeinfo>

#include "sumac/fields/dirichlet_data.h"
#include "sumac/physics/residual.h"
#include "sumac/problems/detail/history.h"
#include "sumac/problems/detail/stage_terms.h"
#include "sumac/solvers/time_problem.h"

namespace sumac {

/// M du/dt + F(t, u) = 0, or M u'' + F(t, u) = 0, as `TimeStepper` takes it. F is the sum of
/// `terms`, each of which is pointwise physics, or a linear form or kernel. M is the mass matrix of
/// the `MatrixFree`, weighted by the term `capacity(c)` if there is one. The problem counts as
/// linear if there is no physics among the terms. All calls are collective.
///
/// On a `MixedSpace`, each field that has a time derivative needs `on_field<i>(capacity(c))`.
class TransientProblem : public TimeProblem {
 public:
  /// Preconditions implicit stages with multigrid.
  template <class Element, class... Terms>
  explicit TransientProblem(const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : TransientProblem(MultigridOptions(), matrix_free, terms...) {}

  /// `choice` is `MultigridOptions`, `WithDirectSolver`, `WithoutPreconditioner`, or `WithJacobi`,
  /// which also suits explicit schemes.
  template <class Choice, class Element, class... Terms>
  TransientProblem(const Choice& choice, const MatrixFree<Element>& matrix_free,
                   const Terms&... terms)
      : TransientProblem(detail::select_terms<false>(terms...),
                         detail::capacity_among(matrix_free, terms...), choice, matrix_free) {}

  /// The Dirichlet data in time. Dirichlet DoFs that it does not cover keep their initial values.
  DirichletData dirichlet_values;
  /// If set, it overwrites `f`, which is subtracted from F and is zero on constrained rows. So a
  /// cell kernel can be given the time. The Jacobian ignores how it depends on `u`.
  std::function<void(Vector<double>& f, double time, const Vector<double>& u)> forcing;

  /// Call this after changing the `PointData` of the capacity, or of a stock form among the terms.
  void update() {
    residual_.update();
    mass_.update();
  }

  /// What the Dirichlet conditions on `groups` supply at the solution `u`: the flux into the body,
  /// or the force on it, for each component. `rate` is what M multiplies in the equation, du/dt or
  /// u'', with its Dirichlet entries. A node that another group shares counts in full.
  std::vector<double> reaction(const BoundaryGroups& groups, double time, const Vector<double>& u,
                               const Vector<double>& rate) {
    Vector<double> r(residual_.index_map());
    residual_.evaluate_all_rows(r, u, time);
    mass_.add_to_all_rows(r, rate);
    if (forcing || typeid(*this) != typeid(TransientProblem))
      require_own_equation(r, time, u, rate);
    return detail::dirichlet_sums(residual_.space_arrays(), groups, r);
  }

  void residual(Vector<double>& r, double time, const Vector<double>& u) override {
    residual_.evaluate(r, u, time);
    if (!forcing) return;
    if (!forcing_.index_map()) forcing_ = Vector<double>(residual_.index_map());
    forcing(forcing_, time, u);
    r.add(-1, forcing_);
  }

  void mass(Vector<double>& m, const Vector<double>& u) override {
    mass_.matrix().vmult_plain(m, u);
  }

  void set_dirichlet_values(double time, Vector<double>& u) override {
    dirichlet_values.apply(time, u);
  }

  /// Replaces the history of each law by its `next_history`; see `NonlinearProblem::commit`.
  void on_accepted_step(double time, const Vector<double>& u) override {
    history_updates_.apply(u, time);
  }

  MassMatrix mass_matrix() override { return mass_.with_preconditioner(); }

  /// Whether the capacity is zero at any quadrature point, for any component.
  bool is_mass_singular() override { return mass_.is_singular(); }

  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override {
    shift_ = shift;
    return stage_.move_to(time, u);
  }

  PreconditionerRef<double> set_up_preconditioner() override { return stage_.precondition(); }
  void drop_preconditioner() override {
    update();  // A checkpoint may have the capacity, or the coefficient of a stock form.
    stage_.drop_preconditioner();
  }

  /// What the last `linearize` returned, for a preconditioner of your own.
  const Operator<double>& jacobian() const { return stage_.jacobian(); }

 private:
  /// Throws if `forcing` or an override changes the equation. `residual` and `mass` are zero on
  /// Dirichlet rows, so a reaction can come only from the terms.
  void require_own_equation(const Vector<double>& all_rows, double time, const Vector<double>& u,
                            const Vector<double>& rate) {
    Vector<double> difference = all_rows.clone();
    mass_.matrix().constraints().fill_constrained(difference, 0);
    Vector<double> part(u.index_map());
    residual(part, time, u);
    const double size = part.l2_norm() + all_rows.l2_norm();
    difference.add(-1, part);
    mass(part, rate);
    difference.add(-1, part);
    if (forcing || difference.l2_norm() > 1e-6 * (size + part.l2_norm()))
      throw UsageError(
          "TransientProblem: a reaction would miss the share of `forcing`, or of an override of "
          "residual() or mass(). Give that part as a term.");
  }

  template <class... Terms, class Capacity, class Choice, class Element>
  TransientProblem(const std::tuple<const Terms&...>& terms, const Capacity& bound_capacity,
                   const Choice& choice, const MatrixFree<Element>& matrix_free)
      : residual_(
            std::make_from_tuple<Residual<double>>(std::tuple_cat(std::tie(matrix_free), terms))),
        history_updates_(std::make_from_tuple<detail::HistoryUpdates>(
            std::tuple_cat(std::tie(matrix_free), terms))),
        mass_(matrix_free, bound_capacity),
        stage_(std::apply(
            [&](const Terms&... term) {
              return detail::stage_linearization(choice, matrix_free, bound_capacity,
                                                 std::cref(shift_), term...);
            },
            terms)) {
    is_linear = !(detail::is_physics<Terms> || ...);
  }

  Residual<double> residual_;
  detail::HistoryUpdates history_updates_;
  Vector<double> forcing_;
  detail::TransientMass mass_;
  double shift_ = 0;
  detail::Linearization stage_;
};

}  // namespace sumac
