#pragma once

#include <cmath>

#include "null_modes.h"
#include "progress.h"
#include "sumac/solvers/linear_solver.h"

namespace sumac::detail {

/// One running solve of A x = b, as a method sees it.
template <class Number>
class LinearSolve {
 public:
  OperatorRef<Number> A;
  PreconditionerRef<Number> preconditioner;
  const NullModes<Number>& null_modes;
  Vector<Number>& x;
  const Vector<Number>& b;
  /// The residual b - A x when a method is called. The method may overwrite it.
  Vector<Number>& r;
  WorkVectors<Number>& work;
  Progress& progress;
  /// Whether `r` and the norm in `progress` were computed from the present `x`.
  bool residual_is_true = false;
  /// The norm of the last step over that of `x`, if a method with a preconditioner knows it.
  double relative_last_step = HUGE_VAL;
  /// What `null_modes` has taken out of the last true residual.
  std::vector<double> excess{};

  const IndexMap& map() const { return *x.index_map(); }

  /// dst = P src, outside the null space.
  void precondition(Vector<Number>& dst, const Vector<Number>& src) const {
    preconditioner.vmult(dst, src);
    null_modes.remove_from_solution(dst);
  }

  /// Sets r = b - A x, and returns its norm.
  double compute_residual();
};

}  // namespace sumac::detail
