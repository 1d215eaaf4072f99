#include "rendezvous.h"

#include <thread>

#include "sumac/base/mpi.h"

namespace sumac::detail {

// A rank cannot take back its entry into a barrier, so a vote follows in which it says that it
// left.
bool barrier_with_timeout(MPI_Comm comm, Timeout timeout) {
  if (mpi::size(comm) == 1) return true;
  const auto start = std::chrono::steady_clock::now();
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(comm, &barrier);
  int all_arrived = 0;
  while (!all_arrived && std::chrono::steady_clock::now() - start < timeout) {
    MPI_Test(&barrier, &all_arrived, MPI_STATUS_IGNORE);
    std::this_thread::yield();
  }

  MPI_Request vote = MPI_REQUEST_NULL;
  if (all_arrived) {
    MPI_Iallreduce(MPI_IN_PLACE, &all_arrived, 1, MPI_INT, MPI_MIN, comm, &vote);
    MPI_Wait(&vote, MPI_STATUS_IGNORE);
    return all_arrived != 0;
  }
  // This vote ends during a later call of MPI, or never, so its buffer must stay.
  static int no = 0;
  MPI_Iallreduce(MPI_IN_PLACE, &no, 1, MPI_INT, MPI_MIN, comm, &vote);
  return false;
}

}  // namespace sumac::detail
