#pragma once

#include "factorization.h"
#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// Solves with a factorization on the host, for vectors on the device. All calls are collective.
template <class Number>
class HostSolver {
 public:
  /// `scaling` has been applied to `matrix`, and `solve` is for the unscaled matrix.
  explicit HostSolver(const MatrixShare& matrix, const FactorizationOptions& options = {},
                      MatrixScaling scaling = {})
      : factors_(matrix, options),
        scaling_(std::move(scaling)),
        staged_("direct_values", matrix.map->n_owned()) {}

  int nullity() const { return factors_.nullity(); }

  /// `x` may be `b`.
  void solve(Vector<Number>& x, const Vector<Number>& b) {
    const ExecutionSpace device;
    Kokkos::deep_copy(device, staged_, b.view());
    device.fence();
    for (std::size_t i = 0; i < scaling_.rows.size(); ++i) staged_(i) *= scaling_.rows[i];
    factors_.solve(staged_.data());
    for (std::size_t i = 0; i < scaling_.columns.size(); ++i) staged_(i) *= scaling_.columns[i];
    Kokkos::deep_copy(device, x.view(), staged_);
  }

 private:
  Factorization factors_;
  MatrixScaling scaling_;
  Kokkos::View<Number*, PinnedSpace> staged_;
};

}  // namespace sumac::detail
