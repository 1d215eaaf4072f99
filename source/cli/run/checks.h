#pragma once

// The command's checks of its own answer. Each is collective, and adds to a list of warnings.

#include "run/balance.h"
#include "sumac/solvers/lobpcg.h"

namespace sumac::cli {

/// Looks for fluxes that do not balance, results that rounding has spoiled, and locking. The
/// hanging and periodic entries of `u` must be set.
void check_steady(Equation& equation, const Vector<double>& u, const Balance& balance,
                  std::vector<std::string>& warnings);

/// Looks for eigenvalues that rounding has spoiled, and for locking. Eigenvalues that `may_be_zero`
/// are measured by the largest.
void check_eigenpairs(const Equation& equation, const EigenResult& result, bool may_be_zero,
                      std::vector<std::string>& warnings);

}  // namespace sumac::cli
