#pragma once

// Which options make sense, and which equations a scheme can solve.

#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

/// Returns `options`, or throws an InputError that names a value that makes no sense.
const TimeOptions& checked(const TimeOptions& options);

inline bool is_for_second_order(TimeScheme scheme) {
  return scheme == TimeScheme::leapfrog || scheme == TimeScheme::generalized_alpha;
}

/// The order of the time derivative in the equation that a scheme solves.
inline int equation_order(TimeScheme scheme) { return is_for_second_order(scheme) ? 2 : 1; }

/// Throws an InputError unless the scheme can go on with a saved run.
void require_saved_order(TimeScheme scheme, std::int64_t saved_order);

/// Throws a UsageError unless the scheme is one for the equation that the call implies.
void require_order(TimeScheme scheme, bool has_velocity);

/// Throws an InputError unless the scheme is right where M is singular.
void require_scheme_for_singular_mass(const TimeOptions& options);

}  // namespace sumac::detail
