#pragma once

#include <vector>

#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

/// A Runge-Kutta scheme whose last stage is the new solution. With the step h, stage i solves
///
///   M U_i = M u - h sum_j a[i][j] F(t + c_j h, U_j),   for j up to i,
///
/// where c_i is the sum of row i.
struct Tableau {
  std::vector<std::vector<double>> a;
  /// For an embedded pair, the weights of the solution of lower order.
  std::vector<double> embedded{};
  /// The power of h by which the two solutions of a pair differ.
  int error_order = 0;

  std::size_t n_stages() const { return a.size(); }
  bool is_explicit() const { return a.back().back() == 0; }
  double c(std::size_t stage) const;
  /// Whether a later stage has a weight for this one's F.
  bool is_used_later(std::size_t stage) const;
  /// How long a step h may be on du/dt = -lambda u before u grows, as h |lambda|, for a lambda at
  /// `angle` to the real axis. It may be infinite.
  double stable_reach(double angle) const;
};

/// The tableau of a scheme. For BDF2 it is the tableau of the first step.
Tableau tableau_of(TimeScheme scheme, double theta);

}  // namespace sumac::detail
