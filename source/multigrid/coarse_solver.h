#pragma once

#include "host_solver.h"
#include "sumac/operators/operator.h"
#include "sumac/solvers/null_space.h"

namespace sumac::detail {

/// Solves the last level on the host, in double precision. All calls are collective.
class CoarseSolver {
 public:
  CoarseSolver(bool is_direct, const NullSpace<float>& null_space)
      : is_direct_(is_direct), null_space_(null_space) {}

  /// Comes before `solve`, and again whenever the operator has changed.
  void set_up(const Operator<float>& A);

  /// Removes the null space from `b`.
  void solve(Vector<float>& x, Vector<float>& b);

 private:
  bool is_direct_;
  NullSpace<float> null_space_;
  std::unique_ptr<HostSolver> solver_;
  Kokkos::View<float*, PinnedSpace> staged_;
  std::vector<double> values_;
};

}  // namespace sumac::detail
