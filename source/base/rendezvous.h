#pragma once

#include <mpi.h>

#include <chrono>

namespace sumac::detail {

using Patience = std::chrono::duration<double>;

/// How long a rank that fails waits for the others, before it takes them to be stuck elsewhere.
inline constexpr std::chrono::seconds patience_of_failing_rank(3);
inline constexpr Patience endless_patience = Patience::max();

/// A barrier with a timeout. Returns whether all ranks arrive before any has waited for `patience`.
/// Each rank that arrives gets the same answer, however late. After a false result, `comm` must be
/// neither used nor freed.
bool all_ranks_come(MPI_Comm comm, Patience patience);

}  // namespace sumac::detail
