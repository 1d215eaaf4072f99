#include "correction_gauge.h"

#include "row_sizes.h"

namespace sumac::detail {

CorrectionGauge::CorrectionGauge(OperatorRef<double> A, PreconditionerRef<double> preconditioner,
                                 const NullModes<double>& null_modes, Vector<double>& row_sizes,
                                 Vector<double>& correction, Vector<double>& spare)
    : preconditioner_(preconditioner),
      null_modes_(null_modes),
      row_sizes_(row_sizes),
      correction_(correction) {
  if (!has_preconditioner()) measure_rows(row_sizes, A, correction, spare);
}

double CorrectionGauge::operator()(const Vector<double>& residual) const {
  if (has_preconditioner())
    preconditioner_.vmult(correction_, residual);
  else
    scale_rows(correction_, residual, row_sizes_);
  null_modes_.remove_from_solution(correction_);
  return correction_.l2_norm();
}

}  // namespace sumac::detail
