#pragma once

#include "run/solve.h"

namespace sumac::cli {

/// What flows into and out of a body, or acts on it. All are sums over the residual with its
/// Dirichlet rows, so they balance as far as the residual is zero elsewhere.
struct Balance {
  /// The fluxes or forces, the net source and the compliance, as in `Results`.
  NamedComponents groups;
  Components net_source;
  std::optional<double> compliance;

  // The rest are sums of magnitudes over DoFs, in which opposite flows do not cancel.

  /// The size of each of the equation's reaction terms.
  std::vector<double> term_sizes;
  /// The size of all that makes up the fluxes and the net source.
  double gross = 0;
  /// The size of the residual at the DoFs that no wall holds.
  double leftover = 0;
  /// How much a rounding error in u changes the fluxes that come from the residual.
  double rounding = 0;
  /// How much the Dirichlet values differ.
  double dirichlet_spread = 0;
};

/// Collective. The solution is in the units of the equation, and the balance in the user's.
Balance balance_of(Equation& equation, const Solution& solution);

}  // namespace sumac::cli
