#include "private_communicator.h"

#include <memory>

namespace sumac::detail {
namespace {

int free_private_communicator(MPI_Comm /*parent*/, int /*key*/, void* attribute, void* /*state*/) {
  const std::unique_ptr<PrivateCommunicator> owner(static_cast<PrivateCommunicator*>(attribute));
  // MPI may delete the attributes of MPI_COMM_WORLD when it no longer takes calls.
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  return has_ended ? MPI_SUCCESS : MPI_Comm_free(&owner->comm);
}

}  // namespace

PrivateCommunicator& private_communicator(MPI_Comm comm) {
  static int key = MPI_KEYVAL_INVALID;
  if (key == MPI_KEYVAL_INVALID)
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_private_communicator, &key, nullptr);
  PrivateCommunicator* duplicate = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &duplicate, &found);
  if (!found) {
    duplicate = new PrivateCommunicator;
    MPI_Comm_dup(comm, &duplicate->comm);
    MPI_Comm_set_attr(comm, key, duplicate);
  }
  return *duplicate;
}

}  // namespace sumac::detail
