#pragma once

#include <array>
#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// Evaluates the maps of simplices at fixed reference points. A map is a polynomial through equally
/// spaced nodes, which are given as [node][dim].
class SimplexMap {
 public:
  SimplexMap(int dim, int degree, const std::vector<Point<3>>& points);

  /// Writes the images of the points as [point][dim].
  void write_points(const double* nodes, double* result) const;
  /// The derivatives d x_e / d xi_d as [e][d]. In 2D they are padded with the identity.
  Matrix<double, 3> jacobian(const double* nodes, std::size_t point) const;

 private:
  /// Sums `weights` times the nodes' offsets from the one that is nearest to the point. That keeps
  /// flat sides exactly flat, and is accurate on a small cell far from the origin.
  Point<3> weighted_offsets(const std::vector<double>& weights, const double* nodes,
                            std::size_t point) const;

  int dim_;
  int n_nodes_;
  /// The values and derivatives of the shape functions, as [point][node].
  std::vector<double> values_;
  std::array<std::vector<double>, 3> derivatives_;
  std::vector<int> nearest_nodes_;
};

}  // namespace sumac::detail
