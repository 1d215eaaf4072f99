#include "newton_predictor.h"

#include <cmath>

#include "null_modes.h"
#include "sumac/base/error.h"

namespace sumac::detail {

Prediction predict(const Newton& options, LinearSolver<double>& solver,
                   const NewtonCallbacks& problem, Vector<double>& u, WorkVectors<double>& work) {
  // The error of this solve stays in the layer of cells at the boundary, so it has to be small. One
  // more step then ends a linear problem.
  constexpr double forcing = 1e-6;

  if (!problem.origin_of || options.rule.max_iterations == 0) return {};
  Vector<double>& r = work[0];
  Vector<double>& step = work[1];
  Vector<double>& change = work[2];
  Vector<double>& spare = work[3];
  const Vector<double>* origin = problem.origin_of(u, change, spare);
  Prediction prediction;
  prediction.is_load_step = origin && problem.has_committed;
  if (!origin || change.max_norm() == 0) return prediction;

  NullModes<double> null_modes(solver.null_space);
  const auto residual_at = [&](const Vector<double>& point) {
    problem.residual(r, point);
    null_modes.remove_from_residual(r);
    return r.l2_norm();
  };
  const double unpredicted = residual_at(u);
  if (unpredicted <= options.rule.absolute_tolerance) return prediction;

  bool has_step = false;
  try {
    problem.linearize(*origin, [&](OperatorRef<double> J, PreconditionerRef<double> P) {
      null_modes.follow(J);
      problem.residual(r, *origin);
      problem.apply_plain(spare, change);
      r.add(1, spare);
      // The offsets of constraints are in the product too, and are no part of the change.
      step.fill(0);
      problem.apply_plain(spare, step);
      r.add(-1, spare);
      null_modes.remove_from_residual(r);
      prediction.first_residual = r.l2_norm();

      StoppingRule rule = solver.rule;
      if (options.inexact) rule = {forcing, 0, rule.max_iterations, /*confirm_residual=*/false};
      rule.check_correction = false;
      const SolverResult linear = solver.solve(J, step, r, P, rule);
      J.copy_constrained(step, r);
      prediction.linear_iterations = linear.iterations;
      has_step = linear.residual < 0.1 * linear.initial_residual;
    });
  } catch (const SolverError&) {
    return prediction;  // The Jacobian at the guess may still have a preconditioner.
  }
  if (!has_step) return prediction;

  Vector<double>& predicted = change;
  predicted.copy_from(u);
  predicted.add(-1, step);
  const double residual = residual_at(predicted);
  if (!std::isfinite(residual) || residual >= unpredicted) return prediction;
  u.copy_from(predicted);
  prediction.is_taken = true;
  return prediction;
}

}  // namespace sumac::detail
