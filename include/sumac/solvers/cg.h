#pragma once

#include "sumac/solvers/linear_solver.h"

namespace sumac {

/// Conjugate gradients, for a symmetric positive definite operator and preconditioner. The
/// preconditioner may be slightly inexact, as one in single precision is.
template <class Number = double>
class CG final : public LinearSolver<Number> {
 public:
  explicit CG(const StoppingRule& stopping_rule = {}) : LinearSolver<Number>("CG", stopping_rule) {}

 private:
  void improve(detail::LinearSolve<Number>& solve) override;
};

}  // namespace sumac
