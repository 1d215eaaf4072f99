#pragma once

#include <memory>
#include <vector>

#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// One rank's share of a matrix on a space. Rows and columns count local DoFs, ghosts included,
/// and the matrix is the sum of all shares. Its pattern is symmetric.
struct SparseMatrix {
  struct Entry {
    LocalIndex column;
    double value;
  };

  std::shared_ptr<const SpaceArrays> space;
  /// Each by ascending columns.
  std::vector<std::vector<Entry>> rows;
};

/// A linear map that is the inverse of a matrix, or close to it. All calls are collective.
class HostSolver {
 public:
  virtual ~HostSolver() = default;

  /// Replaces the owned entries of a right-hand side by those of the solution.
  virtual void solve(std::vector<double>& owned) = 0;
};

std::unique_ptr<HostSolver> make_direct_solver(const SparseMatrix& matrix);
std::unique_ptr<HostSolver> make_boomer_amg(const SparseMatrix& matrix);

}  // namespace sumac::detail
