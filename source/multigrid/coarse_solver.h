#pragma once

#include "algebraic_multigrid.h"
#include "level.h"
#include "sumac/multigrid/detail/level_operator.h"
#include "sumac/solvers/null_space.h"

namespace sumac::detail {

/// Which last levels are factorized: any up to `dofs`, and up to `cheap_dofs` those that take at
/// most `cheap_flops`.
struct DirectLimits {
  GlobalIndex dofs = 0;
  GlobalIndex cheap_dofs = 0;
  double cheap_flops = 0;
};

/// Solves the last matrix-free level, by way of its assembled matrix: directly if that is small,
/// and by algebraic multigrid if not. All calls are collective.
class CoarseSolver {
 public:
  /// A factorization of this size is applied faster than a GPU launches one more level.
  static constexpr GlobalIndex small_enough = 1500;

  CoarseSolver(const DirectLimits& limits, const NullSpace<float>& null_space,
               bool warn_if_singular)
      : limits_(limits), null_space_(null_space), warn_if_singular_(warn_if_singular) {}

  /// Call this before `solve`, and again whenever the operator has changed. `level` must outlive
  /// this.
  void set_up(const Level& level, const ChebyshevOptions& smoothing, bool smooths_blocks);

  /// Solves A x = -defect, apart from the null space, and uses up the defect.
  void solve(Vector<float>& x, Vector<float>& defect);

 private:
  void factorize_if_cheap(const MatrixShare& matrix);

  DirectLimits limits_;
  NullSpace<float> null_space_;
  bool warn_if_singular_;
  /// One of these two is set.
  std::optional<HostSolver<float>> direct_;
  std::optional<AlgebraicMultigrid> algebraic_;
};

}  // namespace sumac::detail
