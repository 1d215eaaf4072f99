#pragma once

#include <optional>

#include "sumac/solvers/newton.h"

namespace sumac::detail {

struct Prediction {
  /// Whether the problem has a committed solution, and `u` was a known one up to Dirichlet values.
  bool is_load_step = false;
  /// The norm of the linear problem's right-hand side, which measures the load step.
  double first_residual = 0;
  int linear_iterations = 0;
  /// Whether `u` has moved.
  bool is_taken = false;
};

/// New Dirichlet values put all of a load step's strain into one layer of cells, where a law may be
/// far from linear. So if `u` is a known solution u0 but for a change d in those values, this
/// solves J(u0) s = F(u0) + J(u0) d, and moves to u - s if that has the smaller residual. It
/// overwrites four work vectors.
Prediction predict(const Newton& options, LinearSolver<double>& solver,
                   const NewtonCallbacks& problem, Vector<double>& u, WorkVectors<double>& work);

}  // namespace sumac::detail
