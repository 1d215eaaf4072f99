#pragma once

// Which options make sense, and which equations a scheme can solve.

#include "sumac/solvers/time_stepper.h"

namespace sumac::detail {

/// Returns `options`, or throws an InputError that names a value that makes no sense.
const TimeOptions& checked(const TimeOptions& options);

inline bool is_for_second_order(TimeScheme scheme) {
  return scheme == TimeScheme::leapfrog || scheme == TimeScheme::generalized_alpha;
}

/// Throws a UsageError unless the scheme is one for the equation that the call implies.
void require_order(TimeScheme scheme, bool has_velocity);

/// Throws an InputError unless the scheme is right where M is singular.
void require_scheme_for_singular_mass(const TimeOptions& options);

}  // namespace sumac::detail
