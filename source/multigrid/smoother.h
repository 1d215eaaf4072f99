#pragma once

#include <optional>

#include "block_jacobi.h"
#include "sparse_matrix.h"
#include "stretching.h"
#include "sumac/solvers/chebyshev.h"

namespace sumac::detail {

/// Whether smoothing by blocks is likely to save time, and to fit into memory.
bool blocks_pay_off(const SpaceArrays& space, const Stretching& shapes);

/// A Chebyshev polynomial in point Jacobi or, for stretched cells, in `BlockJacobi`. All calls are
/// collective.
///
/// It works on the defect A x - b, which is zero on constrained rows. Each change of x adds its
/// product with A to the defect, so no vector has to be zeroed for an apply, and the defect that
/// the coarser level needs comes for free.
class Smoother {
 public:
  /// What a call of `smooth` takes x to be.
  enum class Start { zero, x, x_plus_correction };

  /// `A` must outlive this object.
  Smoother(const Operator<float>& A, Vector<float> diagonal, const ChebyshevOptions& options,
           bool uses_blocks);
  /// Point smoothing whose steps multiply by `share`, this rank's part of the assembled `A`.
  Smoother(const Operator<float>& A, SparseMatrix<float> share, Vector<float> diagonal,
           const ChebyshevOptions& options);

  /// The vector to which the coarser level writes its correction of x, between two calls of
  /// `smooth`.
  Vector<float>& correction() { return change_; }

  /// Improves `x`. On entry `defect` is A x - b without the correction. On return it is A x - b for
  /// the new `x` if `updates_defect`, and has no meaning otherwise.
  void smooth(Vector<float>& x, Vector<float>& defect, Start start, bool updates_defect);

 private:
  struct Assembled {
    void vmult(Vector<float>& dst, const Vector<float>& src, bool adds = false) const;

    SparseMatrix<float> share;
  };

  /// Sets up `blocks_`, unless Lanczos' method fails with them.
  void try_blocks(const Vector<float>& diagonal);
  /// defect += A change_, by the operator's kernels.
  void add_product(Vector<float>& defect) const;

  const Operator<float>* A_;
  std::optional<Assembled> assembled_;
  ChebyshevOptions options_;
  double largest_eigenvalue_ = 0;
  /// Exactly one of `jacobi_` and `blocks_` is set.
  std::optional<Jacobi<float>> jacobi_;
  std::optional<BlockJacobi> blocks_;
  /// The defect, preconditioned by `blocks_`.
  Vector<float> block_solution_;
  /// The last step of x.
  Vector<float> change_;
};

}  // namespace sumac::detail
