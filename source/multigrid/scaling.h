#pragma once

#include "sumac/matrix_free/detail/device_constraints.h"

namespace sumac::detail {

/// Takes a residual to single precision, and the correction back. In between, the residual's
/// entries are near the square root of the operator's diagonal, and the correction's near its
/// inverse, so that neither overflows or underflows whatever the units. All calls are collective.
class Scaling {
 public:
  /// The levels, and their `diagonal`, are those of the true operator times `operator_factor`.
  Scaling(const DeviceConstraints<float>& constraints, const Vector<float>& diagonal,
          double operator_factor);

  /// Writes the defect of a zero guess, which is -src, scaled. Constrained entries become zero.
  void to_float(Vector<float>& defect, const Vector<double>& src) const;
  /// Undoes the scaling of the last `to_float`, and takes the constrained entries from `src`.
  void to_double(Vector<double>& dst, const Vector<float>& x, const Vector<double>& src) const;

 private:
  DeviceArray<std::uint8_t> is_free_;
  /// The sum of the magnitudes in the last `src`. It stays on the device, to save a wait.
  DeviceArray<double> given_sum_;
  double wanted_sum_ = 1;
  double operator_factor_;
};

}  // namespace sumac::detail
