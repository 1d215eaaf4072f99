#pragma once

#include "run/equation.h"
#include "run/fallback.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac::cli {

inline MultigridOptions multigrid_options(const SolverInput& solver) {
  MultigridOptions options;
  options.smoother_degree = solver.smoother_degree;
  return options;
}

/// The preconditioner that a problem file asks for. All calls are collective.
///
/// Multigrid sees a positive definite approximation of `shift` M + dF/du, whose diffusivity is
/// frozen, and which has no negative factor of u.
class Preconditioner {
 public:
  explicit Preconditioner(const Equation& equation);

  /// Notes where the Jacobian was taken. The equation is in the same state.
  void move_to(double time, const Vector<double>& u, double shift);
  /// Sets up for the Jacobian at the state of `move_to`. The Jacobian must outlive the result's
  /// use.
  PreconditionerRef<double> set_up(const Operator<double>& jacobian);
  /// Like the overload above, where `set_up_multigrid` sets up or renews what the problem file
  /// calls multigrid.
  PreconditionerRef<double> set_up(
      const Operator<double>& jacobian,
      const std::function<PreconditionerRef<double>()>& set_up_multigrid);
  /// Drops all state from earlier set-ups and solves.
  void reset();

  /// Multigrid adds this times the diffusivity, or the shear modulus, to the factor of u. That
  /// makes a singular operator regular.
  double regularization = 0;

  /// What `set_up` refers to, unless the problem asks for Jacobi or for none.
  Fallback fallback;

 private:
  /// Sets up multigrid, or updates it.
  const Multigrid& multigrid();
  void make_definite();
  template <class Element>
  Multigrid make_multigrid(const MatrixFree<Element>& cells) const;

  const Equation& equation_;
  double time_ = 0;
  double shift_ = 0;
  /// For each wall that uses u, the value at which it is linearized. Levels have no u of their own,
  /// so that is the mean over a nonlinear wall.
  std::map<const ReactionTerm*, double> walls_;
  /// The coefficients of the positive definite approximation. An elastic body that needs no mass
  /// has zero.
  Factor diffusivity_;
  Factor mass_;
  std::optional<Jacobi<double>> jacobi_;
  std::optional<Multigrid> multigrid_;
};

}  // namespace sumac::cli
