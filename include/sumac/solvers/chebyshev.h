#pragma once

#include <optional>

#include "sumac/solvers/detail/work_vectors.h"
#include "sumac/solvers/jacobi.h"
#include "sumac/solvers/operator_ref.h"

namespace sumac {

/// With D the diagonal of A and `top` the largest eigenvalue of D^-1 A times `safety_factor`, a
/// Chebyshev polynomial damps the eigenvalues from `top / smoothing_range` to `top`.
struct ChebyshevOptions {
  int degree = 4;
  double smoothing_range = 20;
  double safety_factor = 1.2;
  /// The largest eigenvalue of D^-1 A. If unset, it is estimated with `lanczos_steps + 1` applies.
  std::optional<double> largest_eigenvalue = std::nullopt;
  int lanczos_steps = 10;
};

/// A polynomial in point Jacobi, as a preconditioner or a multigrid smoother. A must be positive
/// definite, and close to symmetric.
template <class Number>
class Chebyshev {
 public:
  /// Collective. `A` must outlive this object.
  Chebyshev(OperatorRef<Number> A, Vector<Number> diagonal, const ChebyshevOptions& options = {});
  template <class Operator>
  Chebyshev(const Operator&& temporary, Vector<Number>, const ChebyshevOptions& = {}) = delete;

  /// Approximates A^-1 src, with `degree - 1` applies.
  void vmult(Vector<Number>& dst, const Vector<Number>& src) const { iterate(dst, src, true); }
  /// Improves `x` as a solution of A x = b, with `degree` applies.
  void step(Vector<Number>& x, const Vector<Number>& b) const { iterate(x, b, false); }

  /// The largest eigenvalue of D^-1 A, without the safety factor.
  double largest_eigenvalue() const { return largest_eigenvalue_; }

 private:
  void iterate(Vector<Number>& x, const Vector<Number>& b, bool from_zero) const;

  OperatorRef<Number> operator_;
  Jacobi<Number> jacobi_;
  ChebyshevOptions options_;
  double largest_eigenvalue_ = 0;
  mutable detail::WorkVectors<Number> work_;
};

template <class Operator, class Number>
Chebyshev(const Operator&, Vector<Number>, const ChebyshevOptions& = {}) -> Chebyshev<Number>;

}  // namespace sumac
