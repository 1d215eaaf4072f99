#pragma once

#include <string>
#include <utility>

#include "../linalg/free_constants.h"
#include "sumac/solvers/null_space.h"
#include "sumac/solvers/operator_ref.h"
#include "sumac/solvers/result.h"

namespace sumac::detail {

/// By how much the equations of a field with a free constant miss their balance.
struct Imbalance {
  /// A message for the user, or empty if an error of interpolation explains the imbalance.
  std::string note;
  /// Whether the imbalance is so large that a solution with it is of no use.
  bool is_gross = false;

  /// Gives the result of a solve the note, and makes it a failure if the imbalance is gross.
  void report_in(SolverResult& result) const;
};

/// What a solver keeps out of its solutions and residuals: the null space that the user has
/// declared or, if there is none, the free constants of the operator. All calls are collective.
template <class Number>
class NullModes {
 public:
  explicit NullModes(const NullSpace<Number>& declared) : declared_(declared) {}
  NullModes(const NullSpace<Number>& declared, OperatorRef<Number> A) : declared_(declared) {
    follow(A);
  }

  /// Takes over the constants of `A`, and returns whether they have changed.
  bool follow(OperatorRef<Number> A) {
    if (!declared_.empty()) return false;
    const auto constants = A.free_constants();
    return std::exchange(constants_, constants) != constants;
  }

  bool empty() const { return declared_.empty() && !constants_; }
  bool has_constants() const { return constants_ != nullptr; }

  void remove_from_solution(Vector<Number>& x) const {
    declared_.project_out(x);
    if (constants_) constants_->remove_means(x);
  }

  /// Returns the excess of each free constant, which is the sum that its rows had before.
  std::vector<double> remove_from_residual(Vector<Number>& r) const {
    declared_.project_out(r);
    return constants_ ? constants_->balance(r) : std::vector<double>();
  }

  /// Compares the `excess` with the flow of the solution `x`. If `x` may be a mere correction,
  /// `rhs` must be its right-hand side.
  Imbalance judge(const std::vector<double>& excess, OperatorRef<Number> A, const Vector<Number>& x,
                  Vector<Number>& spare, Vector<Number>& other_spare,
                  const Vector<Number>* rhs = nullptr) const;

 private:
  NullSpace<Number> declared_;
  std::shared_ptr<const FreeConstants<Number>> constants_;
};

}  // namespace sumac::detail
