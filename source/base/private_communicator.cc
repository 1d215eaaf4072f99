#include "private_communicator.h"

#include <memory>

#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

int free_private_communicator(MPI_Comm /*parent*/, int /*key*/, void* attribute, void* /*state*/) {
  const std::unique_ptr<PrivateCommunicator> owner(static_cast<PrivateCommunicator*>(attribute));
  // MPI may delete the attributes of MPI_COMM_WORLD when it no longer takes calls.
  return has_mpi_ended() ? MPI_SUCCESS : MPI_Comm_free(&owner->comm);
}

}  // namespace

bool has_mpi_ended() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  return has_ended != 0;
}

MPI_Comm duplicate_of(MPI_Comm comm) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  if (MPI_Comm_dup(comm, &duplicate) != MPI_SUCCESS)
    throw Error("MPI cannot make another communicator. Free those that are no longer in use.");
  MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
  return duplicate;
}

PrivateCommunicator& private_communicator(MPI_Comm comm) {
  static int key = MPI_KEYVAL_INVALID;
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_private_communicator, &key, nullptr);
  PrivateCommunicator* duplicate = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &duplicate, &found);
  if (!found) {
    duplicate = new PrivateCommunicator{duplicate_of(comm)};
    MPI_Comm_set_attr(comm, key, duplicate);
  }
  return *duplicate;
}

}  // namespace sumac::detail
