#pragma once

#include <functional>

#include "sumac/mesh/detail/mesh_arrays.h"
#include "tensor_grid.h"

namespace sumac::detail {

/// Quadrature on the host, for one cell or boundary face at a time.
class HostQuadrature {
 public:
  using Visit = std::function<void(const double* point, double JxW)>;

  /// Takes the rule of an element of that degree, which is exact to twice the degree.
  HostQuadrature(const MeshArrays& mesh, int degree);

  void on_cell(std::size_t cell, const Visit& visit);
  /// `position` is the face's index in `MeshArrays::boundary_faces`.
  void on_face(std::size_t position, const Visit& visit);

 private:
  const MeshArrays& mesh_;
  std::vector<double> cell_weights_;
  std::vector<double> face_weights_;
  /// Evaluators of the map at the points of each face, and then at those of the cell.
  std::vector<GridEvaluator> geometry_;
  std::vector<Matrix<double, 3>> jacobians_;
};

}  // namespace sumac::detail
