#pragma once

#include <optional>

#include "sumac/solvers/linear_solver.h"

namespace sumac {

/// The iteration x += damping P (b - A x), with the preconditioner P.
template <class Number = double>
class Richardson final : public LinearSolver<Number> {
 public:
  explicit Richardson(const StoppingRule& stopping_rule = {})
      : LinearSolver<Number>("Richardson", stopping_rule) {}

  /// If unset, each solve spends about ten applies on the eigenvalues of P A to find a safe value.
  std::optional<double> damping;

  /// The damping of the latest iteration.
  double damping_used() const { return damping_used_; }

 private:
  void improve(detail::LinearSolve<Number>& solve) override;

  double damping_used_ = 0;
};

}  // namespace sumac
