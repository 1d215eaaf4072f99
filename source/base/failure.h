#pragma once

// How failures that no rank catches are told apart and reported.

#include <exception>

#include "sumac/base/shutdown.h"

namespace sumac::detail {

/// Whether an allocation has failed: the standard library's, Kokkos's, or one on another rank that
/// `mpi::fail_together` has passed on.
bool is_out_of_memory(const std::exception& error);

/// See `set_failure_report`.
extern FailureReport failure_report;

}  // namespace sumac::detail
