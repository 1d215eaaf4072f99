#pragma once

#include <mpi.h>

namespace sumac::testing {

/// A host program's pending receive from any rank with any tag. It would take the first message
/// that a library sends on its communicator, and leave that library waiting.
class WildcardReceive {
 public:
  explicit WildcardReceive(MPI_Comm comm) : comm_(comm) {
    MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request_);
  }

  /// Collective. Withdraws the receive, and tells whether it had taken nothing.
  bool ends_empty() {
    MPI_Barrier(comm_);
    MPI_Status status;
    MPI_Cancel(&request_);
    MPI_Wait(&request_, &status);
    int is_cancelled = 0;
    MPI_Test_cancelled(&status, &is_cancelled);
    // No rank may send before all have withdrawn.
    MPI_Barrier(comm_);
    return is_cancelled != 0;
  }

 private:
  MPI_Comm comm_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace sumac::testing
