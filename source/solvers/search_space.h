#pragma once

#include <vector>

#include "block_operators.h"

namespace sumac::detail {

/// Thrown on all ranks when a search space meets NaN or infinity.
struct NotFinite {};

/// The basis [X P W] of LOBPCG, with its images under K and M: the Ritz vectors, the last steps,
/// and the preconditioned residuals.
///
/// Near convergence these three are nearly dependent, which ruins a plain implementation. Here X
/// and P are made M-orthonormal through their small coefficient matrices, and W is orthonormalized
/// before K and M see it. So no image is ever multiplied by an ill-conditioned matrix.
class SearchSpace {
 public:
  using Block = MultiVector<double>;

  /// The norms that decide whether a Ritz pair has converged.
  struct Norms {
    double residual;
    /// |M x|
    double mass;
    /// The size of the terms in K x, to which its rounding error is proportional.
    double terms;
  };

  /// Finds the free rows, and keeps at most `width` Ritz vectors on them.
  SearchSpace(BlockOperators& operators, OperatorRef<double> K, OperatorRef<double> M, int width,
              bool skip_identity_rows);

  GlobalIndex n_free_rows() const { return n_free_rows_; }
  const std::vector<double>& ritz_values() const { return ritz_values_; }
  Block ritz_vectors() const { return basis_.columns(0, width_); }

  /// Takes the first Ritz vectors from preconditioned noise.
  void start(OperatorRef<double> preconditioner);
  /// Makes Ritz vectors of the last steps too, which about doubles the block and its memory.
  void widen();
  /// Computes the residuals of all Ritz pairs.
  std::vector<Norms> measure();
  /// Call `measure` first. Gives the same norms with each row divided by its size, so that no row
  /// can hide the others.
  std::vector<Norms> measure_scaled();
  /// Estimates the rounding errors of the first Ritz values. It overwrites what `measure` left.
  std::vector<double> rounding_errors(int count);
  /// Improves the Ritz pairs by the residuals of those that are `active`, as `measure` left them.
  /// Returns false if they hold no new direction.
  bool improve(const std::vector<int>& active, OperatorRef<double> preconditioner);
  /// Applies K and M anew, which rids the images of the rounding errors of all updates.
  void refresh();

 private:
  void apply_operators(int first, int count);
  int orthonormalize(int first, int count);
  void rayleigh_ritz(int size, const std::vector<int>& active);

  BlockOperators& operators_;
  OperatorRef<double> K_;
  OperatorRef<double> M_;
  /// The number of columns of X, and of P.
  int width_;
  int n_steps_ = 0;
  Block basis_;
  Block K_basis_;
  Block M_basis_;
  Block spare_;
  /// One column, with 1 on free rows and 0 on the others.
  Block is_free_;
  /// Two columns, with estimates of the norm of each row of K and of M.
  Block row_norms_;
  GlobalIndex n_free_rows_ = 0;
  std::vector<double> ritz_values_;
};

}  // namespace sumac::detail
