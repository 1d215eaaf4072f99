#pragma once

#include "sumac/base/detail/cell_rule.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The geometry of boundary faces, as [face][point][entry]. The points are those of the
/// rule on the reference face.
struct FaceGeometry {
  std::vector<double> points;
  std::vector<double> normals;
  std::vector<double> JxW;
  /// See `FaceBatches`.
  std::vector<double> normal_slopes;
  std::vector<double> dual_tangents;
};

/// How much of a `FaceGeometry` to compute.
enum class FaceDetail { values, gradients };

FaceGeometry face_geometry(const MeshArrays& mesh, const std::vector<BoundaryFace>& faces,
                           const CellRule& rule, FaceDetail detail = FaceDetail::values);

}  // namespace sumac::detail
