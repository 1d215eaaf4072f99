#pragma once

#include <limits>

#include "null_modes.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac::detail {

/// The rounding error of a number below this is no longer a normal `double`. So a norm below it has
/// lost digits to underflow, and counts as zero.
inline constexpr double underflow_level =
    std::numeric_limits<double>::min() / std::numeric_limits<double>::epsilon();

/// Measures a residual by the correction that it calls for, which no scaling of rows can hide. That
/// is the preconditioned residual or, without a preconditioner, each row over its size.
class CorrectionGauge {
 public:
  /// The gauge keeps `preconditioner`, `null_modes` and the first two vectors, but not `A`.
  CorrectionGauge(OperatorRef<double> A, PreconditionerRef<double> preconditioner,
                  const NullModes<double>& null_modes, Vector<double>& row_sizes,
                  Vector<double>& correction, Vector<double>& spare);

  /// Returns the norm of the correction, which it leaves in the vector `correction`.
  double operator()(const Vector<double>& residual) const;

  bool has_preconditioner() const { return !preconditioner_.is_identity(); }

 private:
  PreconditionerRef<double> preconditioner_;
  const NullModes<double>& null_modes_;
  Vector<double>& row_sizes_;
  Vector<double>& correction_;
};

}  // namespace sumac::detail
