#pragma once

#include <mpi.h>

#include <cstdint>

namespace sumac::detail {

/// A duplicate of a user's communicator. On the original, a receive with a wildcard, whether
/// sumac's or the user's, could take a message that is meant for the other.
struct PrivateCommunicator {
  MPI_Comm comm = MPI_COMM_NULL;
  /// The exchanges so far whose senders were not known. All ranks count alike.
  std::uint64_t n_discoveries = 0;
};

/// Collective the first time. The duplicate is an attribute of `comm`, and is freed with it.
PrivateCommunicator& private_communicator(MPI_Comm comm);

}  // namespace sumac::detail
