#pragma once

#include <vector>

#include "../mesh/tensor_grid.h"
#include "sumac/base/detail/polynomials.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The L2 projection of the polynomials of a hypercube's children onto one polynomial. It
/// integrates exactly over the children, so it keeps their integral even if they are not affine.
class ChildProjection {
 public:
  /// `space` has the children, and must outlive this.
  explicit ChildProjection(const SpaceArrays& space);

  /// Takes the values [node][component] of the local `cell`, which is that child of its parent.
  void set_child(int child, std::size_t cell, const double* nodal);
  /// Writes the parent's values, once all of its children are set.
  void project(double* nodal) const;

 private:
  using Numbers = std::vector<double>;

  /// Multiplies a tensor along each direction by a table [out][in].
  Numbers sweep(const Numbers& table, std::size_t n_in, Numbers tensor) const;
  Numbers to_points(const Numbers& coefficients) const;
  /// Multiplies values at the points by JxW, and tests them with a table [shape][point].
  Numbers integrate(const Numbers& table, Numbers values) const;
  double mean_of(const Numbers& values) const;
  /// The coefficients of the projection of one component.
  Numbers solve(const Numbers& values, const Numbers& mass_diagonal) const;

  const SpaceArrays* space_;
  /// The quadrature of a child.
  Rule rule_;
  Numbers weights_;
  GridEvaluator geometry_;
  GridEvaluator field_;
  std::vector<Matrix<double, 3>> jacobians_;

  // The unknowns are the parent's values at its Gauss points, in which its mass matrix is nearly
  // diagonal. The points of all children form one tensor grid.
  Numbers to_points_;
  Numbers from_points_;
  Numbers squares_from_points_;
  Numbers to_nodes_;
  Numbers JxW_;
  /// The children's values at the quadrature points, as [component][point].
  std::vector<Numbers> values_;
};

}  // namespace sumac::detail
