#pragma once

// Hooks for a program that reports its own failures, handles signals, or chooses its own exit
// status. Nothing here is collective.

#include <cstdlib>

namespace sumac {

/// What the `Runtime` does about an exception that nothing catches.
struct FailureReport {
  /// Replaces the line that reports a lack of memory, unless it is null.
  const char* out_of_memory_line = nullptr;
  /// The exit status after a lack of memory.
  int out_of_memory_status = EXIT_FAILURE;
  /// Runs after the message, on each rank that has such an exception. It must not communicate.
  void (*before_exit)() = nullptr;
};

void set_failure_report(const FailureReport& report);

/// Removes the draft of the file that sumac is writing, if any, for a process that ends without
/// unwinding. A signal handler may call it.
void remove_unfinished_file();

/// Keeps the `Runtime` from writing the file of `SUMAC_PROFILE`. Only rank 0's call counts.
void cancel_profile();

/// On rank 0, once the `Runtime` has ended: whether it failed to write the profile, and has said
/// so.
bool profile_has_failed();

}  // namespace sumac
