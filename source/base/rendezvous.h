#pragma once

#include <mpi.h>

#include <chrono>

namespace sumac::detail {

using Timeout = std::chrono::duration<double>;

/// How long a rank that fails waits for the others, before it takes them to be stuck elsewhere.
inline constexpr std::chrono::seconds timeout_of_failing_rank(3);
inline constexpr Timeout no_timeout = Timeout::max();

/// Returns whether all ranks arrive before any has waited for `timeout`.
/// Each rank that arrives gets the same answer, however late. After a false result, `comm` must be
/// neither used nor freed.
bool barrier_with_timeout(MPI_Comm comm, Timeout timeout);

}  // namespace sumac::detail
