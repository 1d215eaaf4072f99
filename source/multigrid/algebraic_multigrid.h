#pragma once

#include <deque>
#include <optional>

#include "aggregation.h"
#include "host_solver.h"
#include "smoother.h"
#include "sparse_matrix.h"
#include "sumac/solvers/chebyshev.h"

namespace sumac::detail {

/// V-cycles on an operator and the levels that aggregation made of its matrix. The last level is
/// factorized, and all others run on the device. All calls are collective.
class AlgebraicMultigrid {
 public:
  /// `smoother` is that of the operator, and `smoothing` is for the coarse levels, of which there
  /// is at least one.
  AlgebraicMultigrid(std::unique_ptr<Smoother> smoother, std::vector<AggregatedLevel> coarse,
                     const ChebyshevOptions& smoothing);

  /// The nullity of the last level, or zero if aggregation itself may have made it singular.
  int nullity() const { return nullity_; }
  /// Approximates x = -A^-1 defect by a linear map, which is symmetric if A is. Uses up the defect.
  void solve(Vector<float>& x, Vector<float>& defect);

 private:
  /// A coarse level. Its smoother refers to it, so it never moves.
  struct SparseLevel {
    explicit SparseLevel(const AggregatedLevel& level);
    void vmult(Vector<float>& dst, const Vector<float>& src) const;

    SparseMatrix<float> matrix;
    /// The transfers to and from the next finer level.
    SparseMatrix<float> prolongation;
    SparseMatrix<float> restriction;
    Vector<float> x;
    Vector<float> b;
    /// The last level has neither of these.
    Vector<float> residual;
    std::optional<Chebyshev<float>> smoother;
  };

  /// Runs a cycle from coarse level `index` on, for a right-hand side on the next finer level.
  /// Returns the level with its solution.
  SparseLevel& cycle(std::size_t index, const Vector<float>& finer_rhs);

  std::unique_ptr<Smoother> smoother_;
  std::deque<SparseLevel> levels_;
  std::optional<HostSolver<float>> last_;
  int nullity_ = 0;
};

}  // namespace sumac::detail
