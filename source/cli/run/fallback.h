#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sumac/multigrid/direct_solver.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac::cli {

/// Collective. Refuses a matrix whose factors would not fit into memory. `path` names the problem.
DirectSolver factorize(const Operator<double>& A, const std::string& path);

/// A preconditioner that starts as multigrid, and turns into a factorization where that converges
/// slowly. It may do so within a solve, as CG and flexible GMRES allow that. All calls are
/// collective.
class Fallback {
 public:
  explicit Fallback(double tolerance) : tolerance_(tolerance) {}

  /// Goes on with a new operator, and with multigrid for that. Both must outlive their use.
  void use(const Operator<double>& A, PreconditionerRef<double> multigrid);
  /// Goes on with a new operator, and factorizes it at once.
  void use_factors(const Operator<double>& A, const std::string& path);
  /// Drops the operator and the factorization, and starts as multigrid again.
  void reset();

  void vmult(Vector<double>& dst, const Vector<double>& src) const;

  /// Takes each residual of a solve, and turns to the factorization if that is likely to save time.
  void watch(int iteration, double residual);
  /// Tries the factorization after a solve with multigrid has failed. Returns whether that worked.
  bool turn_after_failure();

  bool has_turned() const { return direct_.has_value(); }

 private:
  bool turn_within(double seconds);
  double iteration_seconds() const;

  double tolerance_;
  const Operator<double>* operator_ = nullptr;
  std::optional<PreconditionerRef<double>> multigrid_;
  std::optional<DirectSolver> direct_;
  /// For each iteration of the present solve, the least residual so far.
  std::vector<double> residuals_;
  /// The least time that a factorization is known to take.
  double direct_seconds_ = 0;
};

}  // namespace sumac::cli
