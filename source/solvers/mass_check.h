#pragma once

// A `TimeProblem` states M three times. These checks compare the statements on a random vector, and
// throw a UsageError if they differ. Both are collective.

#include "sumac/solvers/time_problem.h"

namespace sumac::detail {

/// Compares `mass_matrix` with `mass`. `u` gives the layout.
void check_mass_matrix(TimeProblem& problem, const Vector<double>& u);

/// Returns `problem.linearize(time, u, shift)`. It compares with `mass` how that differs from a
/// linearization with another shift.
OperatorRef<double> linearize_and_check(TimeProblem& problem, double time, const Vector<double>& u,
                                        double shift);

}  // namespace sumac::detail
