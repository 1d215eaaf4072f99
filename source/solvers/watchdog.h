#pragma once

#include <limits>

#include "linear_solve.h"

namespace sumac::detail {

/// After each pass, which is a call of `LinearSolver::improve`, this decides whether the answer is
/// good, and whether more passes can help. It needs the true residual, and overwrites the solve's
/// work vectors.
template <class Number>
class Watchdog {
 public:
  Watchdog(LinearSolve<Number>& solve, double rhs_norm, bool checks_correction);

  /// Stops a solve whose residual cannot reach its target. `claimed_success` says that the method
  /// claimed a success which the true residual denies.
  void inspect_residual(bool claimed_success);

  /// Resumes a solve that has converged by its residual, if the next correction is still large.
  /// `reached_aim` says that the last pass did all that was asked of it.
  void inspect_correction(bool reached_aim);

  /// The relative error that rounding leaves in x, if that is worth a note, or else zero.
  double lost_accuracy() const { return lost_accuracy_; }

 private:
  bool is_rounding_error(double residual);
  bool balances_energy() const;
  Vector<Number>& rounding_noise();
  bool fails_again(double residual);
  bool is_flat(double residual);
  double correction_for(const Vector<Number>& residual);

  LinearSolve<Number>& solve_;
  Progress& progress_;
  double rhs_norm_;
  bool checks_correction_;
  double noise_ = 0;  // Until it is measured.
  double last_residual_;
  double last_false_success_ = std::numeric_limits<double>::infinity();
  double window_start_residual_;
  int window_start_ = 0;

  double first_correction_ = 0;  // Until it is measured.
  /// By how much a pass that the correction calls for must lower the residual.
  double reduction_ = 1;
  int n_resumptions_ = 0;
  double lost_accuracy_ = 0;
};

}  // namespace sumac::detail
