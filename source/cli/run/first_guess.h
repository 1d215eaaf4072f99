#pragma once

#include "run/nodal_values.h"
#include "sumac/operators/operator.h"
#include "sumac/solvers/linear_solver.h"

namespace sumac::cli {

struct Linearized {
  const Operator<double>& jacobian;
  PreconditionerRef<double> preconditioner;
};

/// Collective. `u` holds the Dirichlet values, and zero elsewhere. This spreads them into the
/// domain, where a jump at the boundary would lead Newton astray. Returns the linear iterations.
int spread_boundary_values(Vector<double>& u, const Equation& equation,
                           const BoundaryValues& boundary_values,
                           const std::function<Linearized(const Vector<double>&)>& linearize,
                           LinearSolver<double>& solver);

}  // namespace sumac::cli
