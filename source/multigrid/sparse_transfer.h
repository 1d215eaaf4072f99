#pragma once

#include "nested_cells.h"
#include "sparse_matrix.h"

namespace sumac::detail {

/// A rank's part of a transfer on simplices, as sparse matrices over the nodes that serve each
/// component alike. Most nodes of a simplex lie on an edge or a face, so they depend on few coarse
/// nodes, and a loop over the cells would visit each of them many times.
class SparseTransfer {
 public:
  explicit SparseTransfer(const NestedCells& cells);

  /// These three are as in `CellTransfer`.
  void prolongate(float* fine, const float* coarse) const;
  void restrict_defect(float* coarse, const float* fine) const;
  void interpolate(float* coarse, const float* fine) const;

 private:
  std::size_t n_components_;
  SparseMatrix<float> prolongation_;
  SparseMatrix<float> restriction_;
  SparseMatrix<float> interpolation_;
};

}  // namespace sumac::detail
