#pragma once

#include <memory>

#include "host_matrix.h"

namespace sumac::detail {

/// An LU factorization with pivoting, by MUMPS. Every rank gathers and factorizes the whole matrix,
/// so that a solve takes one message. All calls are collective.
class DirectSolver {
 public:
  explicit DirectSolver(const MatrixShare& matrix);
  ~DirectSolver();
  DirectSolver(const DirectSolver&) = delete;
  DirectSolver& operator=(const DirectSolver&) = delete;

  /// The number of pivots that are zero but for rounding. `solve` sets their unknowns to zero.
  int nullity() const;

  /// Replaces the owned entries of a right-hand side by those of the solution.
  void solve(float* owned);

 private:
  class Mumps;

  MPI_Comm comm_;
  /// How many entries each rank owns, and where they start.
  std::vector<int> counts_;
  std::vector<int> starts_;
  std::vector<double> values_;
  /// The unknowns that MUMPS solves for. It is null if there are none.
  std::vector<int> coupled_;
  std::vector<double> coupled_values_;
  std::unique_ptr<Mumps> mumps_;
};

}  // namespace sumac::detail
