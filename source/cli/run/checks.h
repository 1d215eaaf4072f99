#pragma once

// The command's checks of its own answer. Each is collective, and adds to a list of warnings.

#include "run/balance.h"

namespace sumac::cli {

/// Looks for fluxes that do not balance, results that rounding has spoiled, and locking.
void check_steady(Equation& equation, const Vector<double>& u, const Balance& balance,
                  std::vector<std::string>& warnings);

/// Looks for locking in the first of some modes that is no rigid motion.
void check_modes(const Equation& equation, const std::vector<Vector<double>>& modes,
                 std::vector<std::string>& warnings);

/// Looks for eigenvalues that their rounding errors have spoiled. One that `may_be_zero` is
/// measured by the others.
void check_eigenvalues(const std::vector<double>& eigenvalues,
                       const std::vector<double>& rounding_errors, bool may_be_zero,
                       std::vector<std::string>& warnings);

}  // namespace sumac::cli
