#pragma once

#include "run/solve.h"

namespace sumac::cli {

/// Collective. Adds the norms, the integral and the errors of u to `results`, and the error of the
/// pressure.
template <int dim>
void measure_norms(const Problem& problem, const Spaces<dim>& spaces, const Solution& solution,
                   Results& results);

/// Collective. Adds the fluxes or forces, the net source and the compliance to `results`, and for a
/// steady problem the warnings that those and the solution call for.
void measure_balance(Equation& equation, const Solution& solution, Results& results);

}  // namespace sumac::cli
