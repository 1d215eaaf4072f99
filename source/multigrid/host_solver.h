#pragma once

#include "factorization.h"
#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// Solves with a factorization on the host, for vectors on the device. All calls are collective.
template <class Number>
class HostSolver {
 public:
  explicit HostSolver(const MatrixShare& matrix, const FactorizationOptions& options = {})
      : factors_(matrix, options), staged_("direct_values", matrix.map->n_owned()) {}

  int nullity() const { return factors_.nullity(); }

  /// `x` may be `b`.
  void solve(Vector<Number>& x, const Vector<Number>& b) {
    const ExecutionSpace device;
    Kokkos::deep_copy(device, staged_, b.view());
    device.fence();
    factors_.solve(staged_.data());
    Kokkos::deep_copy(device, x.view(), staged_);
  }

 private:
  Factorization factors_;
  Kokkos::View<Number*, PinnedSpace> staged_;
};

}  // namespace sumac::detail
