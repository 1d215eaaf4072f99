#pragma once

#include "run/solve.h"

namespace sumac::cli {

/// Collective. Adds the norms, the integral and the errors to `results`.
void measure_norms(const Problem& problem, const detail::SpaceArrays& space,
                   const std::vector<double>& local_values, double time, Results& results);

/// Collective. Adds the fluxes or forces, the net source and the compliance to `results`. All are
/// sums over the residual on `free_space`, which has no Dirichlet conditions, so they balance.
void measure_balance(const Layout& layout,
                     const std::shared_ptr<const detail::SpaceArrays>& free_space,
                     const Solution& solution, Results& results);

}  // namespace sumac::cli
