#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sumac/linalg/process_grid.h"
#include "sumac/solvers/preconditioner_ref.h"
#include "sumac/solvers/result.h"

namespace sumac {

/// The lowest eigenpairs, and how the search for them went. `residual` is the largest of
/// `residuals`. After a failure the pairs are the last approximations, if there are any.
struct EigenResult : SolverResult {
  /// The eigenvalues in ascending order, each as often as it is repeated.
  std::vector<double> eigenvalues;
  /// The eigenvectors, which are M-orthonormal, and zero on constrained rows. Every grid column
  /// gets all of them.
  std::vector<Vector<double>> modes;
  /// |K x - lambda M x| / |lambda M x| for each pair. For an eigenvalue that is zero up to
  /// rounding, the divisor is the size of the terms that cancel in K x.
  std::vector<double> residuals;
  /// How much each eigenvalue changes when K x is rounded differently.
  std::vector<double> rounding_errors;
};

/// The locally optimal block preconditioned conjugate gradient method for K x = lambda M x, with a
/// symmetric K and a symmetric positive definite M. See doc/eigenvalues.md.
class LOBPCG {
 public:
  /// The rule holds for each pair, and its relative tolerance refers to |lambda M x|.
  explicit LOBPCG(const StoppingRule& stopping_rule = {}) : rule(stopping_rule) {}

  /// Finds the `count` lowest pairs of operators on vectors with the given `index_map`. The
  /// preconditioner approximates the inverse of K, or of a positive definite K + sigma M.
  /// Collective.
  [[nodiscard]] EigenResult solve(OperatorRef<double> K, OperatorRef<double> M,
                                  const std::shared_ptr<const IndexMap>& index_map, int count,
                                  PreconditionerRef<double> preconditioner = {}) const;

  /// Shares the vectors among the columns of `grid`. Each column must have built the same problem
  /// on `grid.column_communicator()`. Collective on the whole grid.
  [[nodiscard]] EigenResult solve(const ProcessGrid& grid, OperatorRef<double> K,
                                  OperatorRef<double> M,
                                  const std::shared_ptr<const IndexMap>& index_map, int count,
                                  PreconditionerRef<double> preconditioner = {}) const;

  StoppingRule rule;
  /// The monitor gets the largest relative residual of the wanted pairs.
  Monitor monitor;
  /// If set, it is called a few times between iterations, on every rank, with a sigma that suits
  /// the pairs that are left. It should renew the preconditioner for K + sigma M. That need not be
  /// positive definite, so replace a potential V by max(V + sigma, 0). A search that is slow then
  /// also doubles its block, once.
  std::function<void(double sigma)> shift_preconditioner;
  /// Takes a row in which both K and M are the identity to be constrained, as it is in every
  /// `Operator`. Turn this off for matrices in which such a row has a true eigenvalue 1.
  bool skip_identity_rows = true;
};

}  // namespace sumac
