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

/// The cost of a factorization, as far as it is known yet.
struct FactorizationCost {
  /// The number of entries in the matrices of all cells and interior faces, on all ranks. The
  /// assembly's time grows with it.
  double n_cell_entries = 0;
  /// The estimated flops of all ranks together. They are zero before the assembly.
  double flops = 0;
  /// An estimate of the most host memory that any rank needs. Before the assembly, it leaves out
  /// the factors.
  double bytes = 0;
};

/// The factorized matrix of an operator, which need be neither symmetric nor definite. It is
/// assembled on the device and factorized on the host. All calls are collective.
class DirectSolver {
 public:
  /// `A` must outlive this object. Throws a SolverError if it is singular beyond its null space. A
  /// pressure that is known only up to a constant needs no null space, and gets a mean of zero.
  explicit DirectSolver(const Operator<double>& A, const NullSpace<double>& null_space = {})
      : DirectSolver(A, null_space, {}) {}
  explicit DirectSolver(const Operator<double>&& temporary, const NullSpace<double>& = {}) = delete;

  /// Also calls `review` with the cost before the assembly, and again before the factorization. The
  /// cost is the same on all ranks, and `review` may throw on all of them to give up.
  DirectSolver(const Operator<double>& A, const NullSpace<double>& null_space,
               const std::function<void(const FactorizationCost&)>& review);
  DirectSolver(const Operator<double>&& temporary, const NullSpace<double>&,
               const std::function<void(const FactorizationCost&)>&) = delete;

  /// Solves A x = b, and refines `x` with the operator itself until it meets the default rule.
  [[nodiscard]] SolverResult solve(Vector<double>& x, const Vector<double>& b) const;

  /// dst = A^-1 src, for use as a preconditioner.
  void vmult(Vector<double>& dst, const Vector<double>& src) const;

 private:
  const Operator<double>* operator_;
  NullSpace<double> null_space_;
  /// The constants that the operator left free when it was factorized. Null if a null space is
  /// declared.
  std::shared_ptr<const detail::FreeConstants<double>> constants_;
  std::shared_ptr<detail::HostSolver<double>> factors_;
};

}  // namespace sumac
