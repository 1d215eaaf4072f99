#pragma once

#include "sumac/solvers/chebyshev.h"

namespace sumac::detail {

/// The factors of Chebyshev's iteration with a preconditioner P, one step after another:
///
///   x_{k+1} = x_k + momentum (x_k - x_{k-1}) + gain P (b - A x_k).
class ChebyshevRecurrence {
 public:
  /// Starts at step 0. `largest_eigenvalue` is that of P A.
  ChebyshevRecurrence(const ChebyshevOptions& options, double largest_eigenvalue) {
    const double top = options.safety_factor * largest_eigenvalue;
    center_ = top * (1 + 1 / options.smoothing_range) / 2;
    radius_ = top - center_;
    ratio_ = radius_ / center_;
    gain_ = 1 / center_;
  }

  double momentum() const { return momentum_; }
  double gain() const { return gain_; }

  void advance() {
    const double next_ratio = 1 / (2 * center_ / radius_ - ratio_);
    momentum_ = next_ratio * ratio_;
    gain_ = 2 * next_ratio / radius_;
    ratio_ = next_ratio;
  }

 private:
  /// The interval of eigenvalues that is damped.
  double center_;
  double radius_;
  /// The ratio of consecutive Chebyshev polynomials at the eigenvalue zero.
  double ratio_;
  double momentum_ = 0;
  double gain_;
};

/// Collective. Estimates the largest eigenvalue of D^-1 A, and throws if A is unfit for Chebyshev's
/// iteration.
template <class Number>
double estimate_largest_eigenvalue(OperatorRef<Number> A, const Jacobi<Number>& jacobi,
                                   int lanczos_steps);

}  // namespace sumac::detail
