#pragma once

// The flux through a Robin wall is the integral of coefficient u - value. If the coefficient is
// large, these two cancel, and the least error in u spoils it. The residual of the other terms then
// tells the flux, as it does for a Dirichlet wall. All calls are collective.

#include "run/solve.h"

namespace sumac::cli {

/// The constant u at which the linear Robin walls together pass no flux, or zero if there are none.
double ambient_value(const Equation& equation);

/// A weight for each wall and DoF, which says how firmly the wall holds u there. The walls share
/// the residual of a DoF in proportion to their weights.
class ResidualWeights {
 public:
  /// The weight of a Dirichlet wall, and of a wall so stiff that its own term is of no use.
  static constexpr double firm = 1;
  /// The weight of a stiff wall whose own term only needs correcting. It is negligible beside
  /// `firm`.
  static constexpr double loose = 0x1p-80;

  /// The equation must be in the state of the solution.
  ResidualWeights(const Equation& equation, const Solution& solution);

  /// The weights of a Dirichlet wall.
  Vector<double> of(const Patch& wall) const;
  /// The weights of a Robin wall, unless all are zero.
  std::optional<Vector<double>> of(const ReactionTerm& wall);

  /// The sum of the weights of all Dirichlet walls.
  Vector<double> dirichlet;

 private:
  std::optional<Vector<double>> measure(const ReactionTerm& wall);
  void release_dirichlet_nodes();

  const Equation& equation_;
  const Solution& solution_;
  std::map<const Patch*, DirichletData> markers_;
  /// The cells on which the weights are measured, with the diffusivity there.
  Cells cells_;
  Factor diffusivity_;
  bool hides_dirichlet_nodes_;
  /// Each node's part of the volume, and that times the diffusivity, once a wall needs them.
  Vector<double> volumes_;
  Vector<double> diffusivities_;
};

}  // namespace sumac::cli
