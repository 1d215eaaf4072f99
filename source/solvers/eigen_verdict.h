#pragma once

#include <vector>

#include "search_space.h"
#include "sumac/solvers/result.h"

namespace sumac::detail {

/// How the Ritz pairs stand against the stopping rule.
struct EigenVerdict {
  /// Measures the pairs, of which `count` are wanted. `gains` is how far the last iteration lowered
  /// each value. A search that `has_stalled` may end further above the rounding error of K x.
  EigenVerdict(SearchSpace& space, const std::vector<double>& gains, int count,
               const StoppingRule& rule, bool has_stalled = false);

  bool converged() const {
    return active.empty() || active.front() >= static_cast<int>(residuals.size());
  }
  double worst() const;

  /// The pairs that have not converged, in ascending order. The others are locked: they stay in the
  /// basis, but cost no operator or preconditioner.
  std::vector<int> active;
  /// The relative residuals of the wanted pairs.
  std::vector<double> residuals;
  bool meets_tolerance = true;
};

}  // namespace sumac::detail
