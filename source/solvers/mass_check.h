#pragma once

#include "sumac/solvers/time_problem.h"

namespace sumac::detail {

/// Collective. Throws a UsageError if `mass_matrix` and `mass` differ on a random vector, whose
/// layout `u` gives. `allows_lumping` is for a scheme that never calls `mass` if M is diagonal.
void check_mass_matrix(TimeProblem& problem, const Vector<double>& u, bool allows_lumping);

}  // namespace sumac::detail
