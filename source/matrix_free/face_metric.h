#pragma once

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// A cell's map at a point of one of its faces, in the coordinates of that face.
template <int dim>
struct FaceMetric {
  /// The rows of `tangents` are the derivatives of the map: along the face, and last into the cell.
  SUMAC_FUNCTION explicit FaceMetric(const Matrix<double, dim>& tangents) {
    const auto adjugate = cofactor(tangents);
    area = norm(adjugate[dim - 1]);
    gradients = adjugate / dot(tangents[0], adjugate[0]);
  }

  SUMAC_FUNCTION Point<dim> outward_normal() const {
    return -gradients[dim - 1] / norm(gradients[dim - 1]);
  }

  /// `FaceBatches` describes `normal_slopes` and `dual_tangent`.
  SUMAC_FUNCTION Point<dim> normal_slopes(const Point<dim>& normal) const {
    return gradients * normal;
  }
  SUMAC_FUNCTION Point<dim> dual_tangent(const Point<dim>& normal, int t) const {
    return gradients[t] - dot(gradients[t], normal) * normal;
  }

  /// The ratio of real to reference area.
  double area;
  /// Row t is the real gradient of coordinate t.
  Matrix<double, dim> gradients;
};

}  // namespace sumac::detail
