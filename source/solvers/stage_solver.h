#pragma once

#include <optional>

#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

/// Solves the equations of stages, and decides when Jacobians and preconditioners are due. A solve
/// that fails throws a SolverError, on every rank.
class StageSolver {
 public:
  /// Adds its iterations to `counts`.
  StageSolver(TimeProblem& problem, LinearSolver<double>& solver, int max_newton_iterations,
              TimeResult& counts);

  /// r = F(time, u)
  void evaluate(Vector<double>& r, double time, const Vector<double>& u);

  /// x = M^-1 b, where b is zero on constrained rows.
  void invert_mass(Vector<double>& x, const Vector<double>& b);

  /// Solves M u + weight F(time, u) = known, with the Dirichlet data of `time`. `u` holds a guess.
  void solve(Vector<double>& u, double time, double weight, const Vector<double>& known);

  /// After a failure, whose cause they may hold.
  void forget_linearization();

  // The equation of the present stage, divided by its weight, as Newton takes it.
  void residual(Vector<double>& r, const Vector<double>& u);
  void linearize(const Vector<double>& u);
  OperatorRef<double> jacobian() const { return *jacobian_; }
  PreconditionerRef<double> preconditioner() const { return *preconditioner_; }

 private:
  void count_and_check(const SolverResult& result);
  void solve_with_mass(Vector<double>& u);
  /// Returns false if the problem turns out to be nonlinear.
  bool solve_linear(Vector<double>& u);
  void solve_nonlinear(Vector<double>& u);

  TimeProblem& problem_;
  LinearSolver<double>& solver_;
  Newton newton_;
  TimeResult& counts_;
  WorkVectors<double> work_;

  double time_ = 0;
  /// The inverse of the weight.
  double shift_ = 0;
  const Vector<double>* known_ = nullptr;

  std::optional<OperatorRef<double>> jacobian_;
  double shift_of_jacobian_ = 0;
  std::optional<PreconditionerRef<double>> preconditioner_;
  double shift_of_preconditioner_ = 0;
  /// Those of the first Newton solve with the present preconditioner.
  std::optional<int> iterations_when_fresh_;
};

}  // namespace sumac::detail
