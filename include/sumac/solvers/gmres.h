#pragma once

#include "sumac/solvers/linear_solver.h"

namespace sumac {

/// Restarted GMRES, for any operator. It is preconditioned from the right, so it minimizes the
/// residual itself.
template <class Number = double>
class GMRES final : public LinearSolver<Number> {
 public:
  explicit GMRES(const StoppingRule& stopping_rule = {})
      : LinearSolver<Number>("GMRES", stopping_rule) {}

  /// The iterations between restarts. Each needs a vector.
  int restart = 30;
  /// Allows a preconditioner that varies or runs in single precision, for twice the vectors.
  bool flexible = false;

 private:
  void improve(detail::LinearSolve<Number>& solve) override;
};

}  // namespace sumac
