#pragma once

#include "run/equation.h"

namespace sumac::cli {

/// A connected part of the mesh that is incompressible, and has no opening. The vectors are those
/// of the pressure, and are zero elsewhere and on constrained rows.
struct ClosedPart {
  Vector<double> ones;
  /// The share of each shape function in the part's volume.
  Vector<double> shares;
};

/// Collective. For an equation with a pressure.
std::vector<ClosedPart> closed_parts(const Equation& equation);

}  // namespace sumac::cli
