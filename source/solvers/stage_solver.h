#pragma once

#include <optional>

#include "sumac/solvers/cg.h"
#include "sumac/solvers/gmres.h"
#include "sumac/solvers/newton.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

/// Solves the equations of stages, and decides when Jacobians and preconditioners are due. A solve
/// that fails throws a SolverError, on every rank.
class StageSolver {
 public:
  /// Adds its iterations to `counts`. Without a `solver` it takes CG, or GMRES for the stages of
  /// coupled fields.
  StageSolver(TimeProblem& problem, LinearSolver<double>* solver, int max_newton_iterations,
              TimeResult& counts);

  /// r = F(time, u)
  void evaluate(Vector<double>& r, double time, const Vector<double>& u);

  /// x = M^-1 b, where b is zero on constrained rows.
  void invert_mass(Vector<double>& x, const Vector<double>& b);

  /// Solves M u + weight F(time, u) = known, with the Dirichlet data of `time`. `u` holds a guess.
  void solve(Vector<double>& u, double time, double weight, const Vector<double>& known);

  /// Sets the hanging and periodic entries of `u`, the result of the last stage.
  void complete(Vector<double>& u);

  /// Drops the Jacobian and the preconditioner, which may be the cause of a failure.
  void forget_linearization();
  /// Forgets all earlier solves, so that the next ones run as in a new object.
  void renew();

  // The equation of the present stage, divided by its weight, as Newton takes it.
  void residual(Vector<double>& r, const Vector<double>& u);
  void linearize(const Vector<double>& u);
  OperatorRef<double> jacobian() const { return *jacobian_; }
  PreconditionerRef<double> preconditioner() const { return *preconditioner_; }

 private:
  class StageInPseudoTime;

  void use_solver(LinearSolver<double>& solver);
  void count_and_check(const SolverResult& result);
  void accept(const SolverResult& result);
  void solve_with_mass(Vector<double>& u);
  /// Returns false if the problem turns out to be nonlinear.
  bool solve_linear(Vector<double>& u);
  bool is_explained(Vector<double>& r, const Vector<double>& u, const SolverResult& linear);
  void solve_nonlinear(Vector<double>& u);
  /// Starts from the guess that Newton has failed with. Returns whether it has found a solution.
  bool solve_by_continuation(Vector<double>& u);
  void watch_newton(int iteration, double residual);

  TimeProblem& problem_;
  CG<double> cg_;
  GMRES<double> gmres_;
  LinearSolver<double>* given_solver_;
  /// The linear solver of the present stage.
  LinearSolver<double>* solver_;
  Newton newton_;
  TimeResult& counts_;
  WorkVectors<double> work_;

  double time_ = 0;
  /// The inverse of the weight.
  double shift_ = 0;
  const Vector<double>* known_ = nullptr;

  std::optional<OperatorRef<double>> jacobian_;
  double shift_of_jacobian_ = 0;
  bool has_row_sizes_ = false;
  std::optional<PreconditionerRef<double>> preconditioner_;
  double shift_of_preconditioner_ = 0;
  /// The linear iterations of the first Newton solve with the present preconditioner.
  std::optional<int> iterations_when_fresh_;
  double last_newton_residual_ = 0;
  /// Whether a step of the present Newton solve has gained little.
  bool is_far_from_linear_ = false;
  /// How many continuations have failed in a row.
  int failed_continuations_ = 0;
};

}  // namespace sumac::detail
