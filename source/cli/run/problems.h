#pragma once

// The library's problems, with the terms of an equation. They keep its tables current, and bring
// the command's preconditioner.

#include "run/nodal_values.h"
#include "run/preconditioner.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/problems/transient_problem.h"

namespace sumac::cli {

class SteadyProblem final : public NonlinearProblem {
 public:
  static std::unique_ptr<SteadyProblem> of(Equation& equation, Preconditioner& preconditioner);

  template <class... Arguments>
  SteadyProblem(Equation& equation, Preconditioner& preconditioner, const Arguments&... arguments)
      : NonlinearProblem(WithoutPreconditioner(), arguments...),
        equation_(equation),
        preconditioner_(preconditioner) {}

  void linearize(const Vector<double>& u);
  PreconditionerRef<double> preconditioner() { return preconditioner_.set_up(jacobian()); }

 private:
  Equation& equation_;
  Preconditioner& preconditioner_;
};

class ProblemInTime final : public TransientProblem {
 public:
  static std::unique_ptr<ProblemInTime> of(Equation& equation, Preconditioner& preconditioner);

  template <class... Arguments>
  ProblemInTime(Equation& equation, Preconditioner& preconditioner, const Arguments&... arguments)
      : TransientProblem(WithoutPreconditioner(), arguments...),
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

 private:
  Equation& equation_;
  Preconditioner& preconditioner_;
  /// That of the equation which the residual has.
  int version_;
  std::optional<Jacobi<double>> stiff_jacobi_;
};

}  // namespace sumac::cli
