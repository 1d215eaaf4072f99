#pragma once

#include "sumac/solvers/linear_solver.h"

namespace sumac {

/// MINRES, for a symmetric operator that may be indefinite, such as a saddle point's. The
/// preconditioner must be symmetric and positive definite. It may be slightly inexact, as one in
/// single precision is.
template <class Number = double>
class MINRES final : public LinearSolver<Number> {
 public:
  explicit MINRES(const StoppingRule& stopping_rule = {})
      : LinearSolver<Number>("MINRES", stopping_rule) {}

 private:
  void improve(detail::LinearSolve<Number>& solve) override;
};

}  // namespace sumac
