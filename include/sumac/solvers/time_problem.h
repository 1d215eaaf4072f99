#pragma once

#include "sumac/base/error.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac {

/// M du/dt + F(t, u) = 0 or M u'' + F(t, u) = 0, as a `TimeStepper` sees it. `TransientProblem`
/// makes one from kernels or pointwise physics; derive from this class for anything else. All calls
/// are collective.
///
/// The operators that it returns are references, so keep them as members. A scheme that needs
/// `mass_matrix` refuses a problem whose `mass` has another M.
class TimeProblem {
 public:
  /// The mass matrix between the free DoFs. Constrained rows and columns are those of the identity.
  struct MassMatrix {
    OperatorRef<double> matrix;
    PreconditionerRef<double> preconditioner;
    /// Says that `preconditioner` is the exact inverse, and that M has no boundary columns.
    bool is_diagonal;
  };

  virtual ~TimeProblem() = default;

  /// r = F(time, u), and zero on constrained rows.
  virtual void residual(Vector<double>& r, double time, const Vector<double>& u) = 0;
  /// m = M u with the boundary columns, and zero on constrained rows.
  virtual void mass(Vector<double>& m, const Vector<double>& u) = 0;
  /// Writes the Dirichlet data into `u`.
  virtual void set_dirichlet_values(double /*time*/, Vector<double>& /*u*/) {}
  /// Advances whatever state F has besides `u`. The stepper calls this after each accepted step,
  /// before its monitor. F(time, u) must stay as it is, since the next step may start from that.
  virtual void on_accepted_step(double /*time*/, const Vector<double>& /*u*/) {}

  /// M and its preconditioner, which explicit schemes and the schemes for M u'' need.
  virtual MassMatrix mass_matrix() = 0;
  /// Whether some equations have no time derivative. The stepper then refuses the schemes that
  /// would be wrong. It asks before each step.
  virtual bool is_mass_singular() { return false; }

  /// For implicit schemes: `shift` M + dF/du, which is the identity on constrained rows and
  /// columns.
  virtual OperatorRef<double> linearize(double /*time*/, const Vector<double>& /*u*/,
                                        double /*shift*/) {
    throw UsageError("An implicit scheme needs TimeProblem::linearize. Override it.");
  }
  /// Sets up a preconditioner for the latest linearization. The stepper reuses it for later
  /// linearizations, as long as it works well.
  virtual PreconditionerRef<double> set_up_preconditioner() { return {}; }
  /// Saving or loading a checkpoint calls this. If `set_up_preconditioner` updates an old one, as
  /// with `Multigrid::update`, its next call must build a new one instead, as a resumed run does.
  virtual void drop_preconditioner() {}

  /// Says that dF/du depends on neither u nor t, so that a stage is one linear solve with the
  /// Jacobian of the stage before. The stepper checks the result, and turns to Newton if need be.
  bool is_linear = false;
};

}  // namespace sumac
