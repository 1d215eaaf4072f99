#pragma once

#include <functional>
#include <memory>

#include "sumac/operators/operator.h"
#include "sumac/solvers/null_space.h"
#include "sumac/solvers/result.h"

namespace sumac {
namespace detail {
template <class Number>
class HostSolver;
}

/// The factorized matrix of an operator, which need be neither symmetric nor definite. It is
/// assembled on the device and factorized on the host. All calls are collective.
class DirectSolver {
 public:
  /// `A` must outlive this object. Throws a SolverError if it is singular beyond its null space.
  explicit DirectSolver(const Operator<double>& A, const NullSpace<double>& null_space = {})
      : DirectSolver(A, null_space, {}) {}
  explicit DirectSolver(const Operator<double>&& temporary, const NullSpace<double>& = {}) = delete;

  /// Solves A x = b, and refines `x` with the operator itself until it meets the default rule.
  [[nodiscard]] SolverResult solve(Vector<double>& x, const Vector<double>& b) const;

  /// dst = A^-1 src, for use as a preconditioner.
  void vmult(Vector<double>& dst, const Vector<double>& src) const;

  /// \cond INTERNAL
  /// `review` sees the estimated flops of all ranks and the most bytes of any, and may throw.
  DirectSolver(const Operator<double>& A, const NullSpace<double>& null_space,
               const std::function<void(double flops, double bytes)>& review);
  /// \endcond

 private:
  const Operator<double>* operator_;
  NullSpace<double> null_space_;
  std::shared_ptr<detail::HostSolver<double>> factors_;
};

}  // namespace sumac
