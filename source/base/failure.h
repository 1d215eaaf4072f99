#pragma once

// How failures that no rank catches are told apart and reported.

#include <cstdlib>
#include <exception>

namespace sumac::detail {

/// Whether an allocation has failed: the standard library's, Kokkos's, or one on another rank that
/// `mpi::fail_together` has passed on.
bool is_out_of_memory(const std::exception& error);

/// What the `sumac` command changes in the `Runtime`'s report of an uncaught exception.
struct UncaughtReport {
  /// Replaces the line that reports a lack of memory, unless it is null.
  const char* out_of_memory_line = nullptr;
  int out_of_memory_status = EXIT_FAILURE;
  /// Runs after the message, on each rank that has such an exception.
  void (*before_exit)() = nullptr;
};

extern UncaughtReport uncaught_report;

}  // namespace sumac::detail
