#pragma once

#include "sumac/base/detail/polynomials.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The geometry of boundary faces, as [face][point][entry]. A face's points are in lexicographic
/// order of the directions that it spans.
struct FaceGeometry {
  std::vector<double> points;
  std::vector<double> normals;
  std::vector<double> JxW;
};

FaceGeometry face_geometry(const MeshArrays& mesh, const std::vector<BoundaryFace>& faces,
                           const Rule& rule);

}  // namespace sumac::detail
