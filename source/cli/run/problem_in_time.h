#pragma once

#include "run/jacobian.h"
#include "run/nodal_values.h"
#include "sumac/solvers/time_problem.h"

namespace sumac::cli {

/// An equation as `TimeStepper` and continuation take it.
class ProblemInTime final : public TimeProblem {
 public:
  ProblemInTime(Equation& equation, Jacobian& jacobian, BoundaryValues& boundary_values)
      : equation_(equation), jacobian_(jacobian), boundary_values_(boundary_values) {
    is_linear = !equation.is_nonlinear() && !equation.jacobian_uses_time();
  }

  void residual(Vector<double>& r, double time, const Vector<double>& u) override {
    equation_.residual(r, time, u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override {
    equation_.mass().vmult_plain(m, u);
  }
  void set_dirichlet_values(double time, Vector<double>& u) override {
    boundary_values_.apply(time, u);
  }
  MassMatrix mass_matrix() override {
    const auto& jacobi = jacobi_ ? *jacobi_ : jacobi_.emplace(equation_.mass().diagonal());
    return {equation_.mass(), jacobi, false};
  }
  OperatorRef<double> linearize(double time, const Vector<double>& u, double shift) override {
    matrix_ = &jacobian_.linearize(time, u, shift);
    return *matrix_;
  }
  PreconditionerRef<double> set_up_preconditioner() override {
    try {
      return jacobian_.precondition();
    } catch (const SolverError&) {
      // A reaction such as exp(u) can leave the range of multigrid, and then rules the diagonal.
      return std::as_const(stiff_jacobi_.emplace(matrix_->diagonal()));
    }
  }

 private:
  Equation& equation_;
  Jacobian& jacobian_;
  BoundaryValues& boundary_values_;
  std::optional<Jacobi<double>> jacobi_;
  const Operator<double>* matrix_ = nullptr;
  std::optional<Jacobi<double>> stiff_jacobi_;
};

}  // namespace sumac::cli
