#pragma once

// Tensor-product grids on the reference cell, with sizes that are known only at run time. Points
// have three coordinates here, of which the last is zero in 2D.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The place along each direction of point `index` in a lexicographic grid with `n` to a side.
inline std::array<int, 3> grid_place(int index, int n) {
  return {index % n, index / n % n, index / (n * n)};
}

/// Drops coordinates, or pads with zeros.
template <int to, int from>
Point<to> resized(const Point<from>& x) {
  Point<to> result{};
  std::copy_n(x.entries, std::min(to, from), result.entries);
  return result;
}

/// The tensor product of `points_1d`, in lexicographic order.
std::vector<Point<3>> grid_points(int dim, const std::vector<double>& points_1d);

/// The tensor product of `weights_1d`, in lexicographic order.
std::vector<double> grid_weights(int dim, const std::vector<double>& weights_1d);

/// The ascending indices of the points on `face` of a grid with `n` to a side.
std::vector<int> face_indices(int dim, int n, int face);

/// The nodes of a Lagrange element along one direction.
std::vector<double> element_nodes(int degree);

/// A point as "(x, y)" or "(x, y, z)".
std::string describe_point(int dim, const double* coordinates);

/// Evaluates polynomials on one cell at a tensor grid of points, by sum factorization. A polynomial
/// is given as [node][component], and results are [point][component]. They are overwritten by the
/// next call for the same quantity.
class GridEvaluator {
 public:
  GridEvaluator(int dim, int degree, int n_components,
                const std::array<std::vector<double>, 3>& points);
  GridEvaluator(int dim, int degree, int n_components, const std::vector<double>& points)
      : GridEvaluator(dim, degree, n_components, {points, points, points}) {}
  /// An evaluator for any points of a simplex, which takes one dense product in place of the
  /// sweeps.
  static GridEvaluator on_simplex(int dim, int degree, int n_components,
                                  const std::vector<Point<3>>& points);

  const std::vector<double>& values(const double* nodal);
  /// The derivative along reference direction `d`.
  const std::vector<double>& derivatives(const double* nodal, int d);

 private:
  GridEvaluator() = default;
  void sweep(const double* nodal, int differentiated, std::vector<double>& result);

  int n_sweeps_ = 1;
  int n_nodes_ = 0;
  int n_components_ = 0;
  std::array<std::vector<double>, 3> value_tables_;
  std::array<std::vector<double>, 3> derivative_tables_;
  std::vector<double> values_;
  std::array<std::vector<double>, 3> derivatives_;
  std::array<std::vector<double>, 2> partial_results_;
};

/// The Jacobians d x_e / d xi_d, as [e][d], from an evaluator with `dim` components. In 2D they are
/// padded with the identity.
void compute_jacobians(int dim, GridEvaluator& geometry, const double* nodes,
                       std::vector<Matrix<double, 3>>& jacobians);

/// Appends the gradients in real space as [point][component], given the Jacobians at the points.
void append_gradients(int dim, GridEvaluator& field, const double* nodal,
                      const std::vector<Matrix<double, 3>>& jacobians,
                      std::vector<Point<3>>& gradients);

/// For each child, an evaluator with `points[s]` along each direction in which the child is the
/// lower (s = 0) or upper (s = 1) half.
std::vector<GridEvaluator> evaluators_by_child(int dim, int degree, int n_components,
                                               const std::array<std::vector<double>, 2>& points);

/// Evaluators from a cell's nodes to those of each of its children.
std::vector<GridEvaluator> child_evaluators(int dim, int degree, int n_components);

}  // namespace sumac::detail
