#pragma once

#include "schur_inverse.h"

namespace sumac::detail {

/// Approximately inverts the lower block triangular matrix [F 0; B -S] of a flow; see
/// schur_inverse.h. Compared with the upper triangular one, it saves two passes over the velocity.
/// And an error in the continuity equation always shows in the residual of the momentum, however
/// large the viscosity makes those rows.
///
/// It refers to itself, so it never moves. All calls are collective.
class FlowTriangle {
 public:
  /// `blocks` must outlive this object, which needs an `update` before its first `vmult`.
  FlowTriangle(const FlowBlocks& blocks, const MultigridOptions& options);

  void update(const FlowCoefficients<double>& coefficients);
  void vmult(Vector<double>& dst, const Vector<double>& src) const;

 private:
  void update_wind(const FlowCoefficients<double>& coefficients);

  const FlowBlocks* blocks_;
  MultigridOptions options_;
  AddDivergence add_divergence_;
  std::optional<PointData<double>> wind_;
  std::optional<Multigrid> velocity_inverse_;
  Vector<double> unit_load_;
  SchurInverse schur_inverse_;
  mutable Vector<double> defect_;
  mutable Vector<double> pressure_;
};

}  // namespace sumac::detail
