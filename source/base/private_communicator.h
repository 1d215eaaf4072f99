#pragma once

#include <mpi.h>

#include <cstdint>

namespace sumac::detail {

/// A duplicate of a user's communicator. On the original, a receive with a wildcard, whether
/// sumac's or the user's, could take a message that is meant for the other.
struct PrivateCommunicator {
  MPI_Comm comm = MPI_COMM_NULL;
  /// The number of discoveries so far: exchanges whose senders were not known. All ranks count
  /// alike.
  std::uint64_t n_discoveries = 0;
};

/// The kinds of messages on a private communicator. p4est and deal.II use it too, with tags from
/// 200 up.
enum MessageTag : std::uint8_t {
  ghost_tag,
  /// Messages between two ranks keep their order, so one tag serves all exchanges whose senders are
  /// known.
  known_senders_tag,
  /// A rank may start the next discovery while another still probes for this one. It cannot start
  /// the one after that, since a barrier lies between. So these two take turns.
  even_discovery_tag,
  odd_discovery_tag,
  /// The bytes of a file that rank 0 writes for another rank.
  relay_tag
};

/// Whether MPI has been finalized. An object that outlives it must leave its handles unfreed.
bool has_mpi_ended();

/// Collective. The caller frees the duplicate. A failing call on it ends the program, even if those
/// on `comm` return their errors, as PETSc makes them do.
MPI_Comm duplicate_of(MPI_Comm comm);

/// Collective the first time. The duplicate is an attribute of `comm`, and is freed with it.
PrivateCommunicator& private_communicator(MPI_Comm comm);

}  // namespace sumac::detail
