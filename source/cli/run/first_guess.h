#pragma once

#include "run/jacobian.h"
#include "run/nodal_values.h"
#include "sumac/solvers/linear_solver.h"

namespace sumac::cli {

/// Collective. `u` holds the Dirichlet values, and zero elsewhere. This spreads them into the
/// domain, where a jump at the boundary would lead Newton astray. Returns the linear iterations.
int spread_boundary_values(Vector<double>& u, BoundaryValues& boundary_values, Jacobian& jacobian,
                           LinearSolver<double>& solver);

}  // namespace sumac::cli
