#pragma once

#include "problem/problem.h"
#include "sumac/base/detail/kokkos.h"

namespace sumac::cli {

/// A formula of x, y, z and t, which kernels evaluate at lists of points. `points` is [point][dim],
/// and the results of one point come `stride` after those of the last. Both are on the device.
class DeviceFormula {
 public:
  DeviceFormula(const Formula& formula, int dim);

  /// Refuses a value that is not finite, on this rank only.
  void values(double time, const double* points, std::size_t count, double* results,
              int stride = 1) const;
  /// Writes `dim` exact derivatives for each point.
  void gradients(double time, const double* points, std::size_t count, double* results,
                 int stride) const;

 private:
  Formula formula_;
  int dim_;
  detail::DeviceArray<Instruction> code_;
};

}  // namespace sumac::cli
