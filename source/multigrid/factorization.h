#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "host_matrix.h"

namespace sumac::detail {

struct FactorizationOptions {
  /// A pivot counts as zero below this, after rows and columns have been scaled.
  double null_pivot = 1e-12;
  /// A matrix counts as symmetric up to this difference, relative to its diagonal.
  double asymmetry = 1e-5;
  /// Is called before the elimination, with the estimated flops of all ranks and the most bytes of
  /// any. It may throw, on all ranks.
  std::function<void(double flops, double bytes)> review{};
  /// Says that the rows have a size of about one, which then stands for a smaller diagonal.
  bool is_equilibrated = false;
  /// A matrix with more entries than this is factorized in parallel, and not by each rank alone.
  std::int64_t most_gathered_entries = 2000000;
};

/// A sparse factorization with pivoting, by MUMPS. Every rank factorizes all of a small matrix, so
/// that a solve takes one message. A large matrix is factorized in parallel. All calls are
/// collective.
class Factorization {
 public:
  explicit Factorization(const MatrixShare& matrix, const FactorizationOptions& options = {});
  ~Factorization();
  Factorization(const Factorization&) = delete;
  Factorization& operator=(const Factorization&) = delete;

  /// The number of pivots that are zero but for rounding. `solve` sets their unknowns to zero.
  int nullity() const;

  /// Replaces the owned entries of a right-hand side by those of the solution.
  template <class Number>
  void solve(Number* owned);

 private:
  class Mumps;

  MPI_Comm comm_;
  bool is_shared_;
  /// How many entries each rank owns, and where they start.
  std::vector<int> counts_;
  std::vector<int> starts_;
  std::vector<double> values_;
  /// The unknowns of a small matrix that MUMPS solves for. If there are none, `mumps_` is null.
  std::vector<int> coupled_;
  std::vector<double> coupled_values_;
  std::unique_ptr<Mumps> mumps_;
};

}  // namespace sumac::detail
