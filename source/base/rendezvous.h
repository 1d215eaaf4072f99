#pragma once

#include <mpi.h>

#include <chrono>

namespace sumac::detail {

using Patience = std::chrono::duration<double>;

/// How long a rank that fails waits for the others, before it takes them to be stuck elsewhere.
inline constexpr std::chrono::seconds patience_of_failing_rank(3);
inline constexpr Patience endless_patience = Patience::max();

/// Whether all ranks get here before any has lost its `patience`. All that get here have the same
/// answer, however late. After a no, `comm` must be neither used nor freed.
bool all_ranks_come(MPI_Comm comm, Patience patience);

}  // namespace sumac::detail
