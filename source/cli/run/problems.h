#pragma once

// The library's problems, with the terms of an equation. They keep its tables current, and bring
// the command's preconditioner. With a pressure, that builds on the library's own.

#include "run/enclosure.h"
#include "run/preconditioner.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"

namespace sumac::cli {

class SteadyProblem final : public NonlinearProblem {
 public:
  static std::unique_ptr<SteadyProblem> of(Equation& equation, Preconditioner& preconditioner);

  /// `arguments` are those of the base class.
  template <class... Arguments>
  SteadyProblem(Equation& equation, Preconditioner& preconditioner, const Arguments&... arguments)
      : NonlinearProblem(arguments...), equation_(equation), preconditioner_(preconditioner) {}

  void residual(Vector<double>& r, const Vector<double>& u) const;
  void linearize(const Vector<double>& u);
  PreconditionerRef<double> preconditioner();

  /// If this is set, the leak that it has accepted is removed from the residual.
  const Enclosure* enclosure = nullptr;

 private:
  Equation& equation_;
  Preconditioner& preconditioner_;
};

class ProblemInTime final : public TransientProblem {
 public:
  static std::unique_ptr<ProblemInTime> of(Equation& equation, Preconditioner& preconditioner);

  template <class... Arguments>
  ProblemInTime(Equation& equation, Preconditioner& preconditioner, const Arguments&... arguments)
      : TransientProblem(arguments...),
        equation_(equation),
        preconditioner_(preconditioner),
        version_(equation.version()) {
    is_linear = !equation.is_nonlinear() && !equation.jacobian_uses_time();
  }

  void residual(Vector<double>& r, double time, const Vector<double>& u) override;
  void set_dirichlet_values(double time, Vector<double>& u) override;
  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override;
  PreconditionerRef<double> set_up_preconditioner() override;
  void drop_preconditioner() override;

  /// Without these, the Dirichlet values stay as they are.
  const BoundaryValues* boundary_values = nullptr;
  /// If this is set, it checks the Dirichlet values at each time, and spreads the leak that it
  /// accepts.
  Enclosure* enclosure = nullptr;

 private:
  Equation& equation_;
  Preconditioner& preconditioner_;
  /// The `Equation::version` that the terms of the residual were last updated for.
  int version_;
  std::optional<Jacobi<double>> stiff_jacobi_;
};

/// What `of` returns for an equation with a pressure. In time, that is a flow.
std::unique_ptr<SteadyProblem> mixed_steady_problem(Equation& equation,
                                                    Preconditioner& preconditioner);
std::unique_ptr<ProblemInTime> flow_in_time(Equation& equation, Preconditioner& preconditioner);

}  // namespace sumac::cli
