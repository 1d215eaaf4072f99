#include "mail.h"

#include <fmt/format.h>

#include <limits>
#include <stdexcept>

#include "private_communicator.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// The messages of one shipment that are under way.
class Transit {
 public:
  Transit(const Shipment& shipment, MPI_Comm comm, int tag)
      : shipment_(shipment), comm_(comm), tag_(tag) {
    // Counting whole items keeps a message of more than 2^31 bytes within MPI's limits.
    MPI_Type_contiguous(static_cast<int>(shipment.item_size), MPI_BYTE, &item_);
    MPI_Type_commit(&item_);
  }
  ~Transit() { MPI_Type_free(&item_); }
  Transit(const Transit&) = delete;
  Transit& operator=(const Transit&) = delete;

  /// A synchronous send is complete only when its receiver has begun to take it.
  void send_all(bool is_synchronous) {
    // This is no `Error`, since the other ranks do not share it.
    for (const auto& [rank, items, count] : shipment_.outgoing)
      if (count > static_cast<std::size_t>(std::numeric_limits<int>::max()))
        throw std::length_error(
            fmt::format("MPI cannot send {} items to rank {}. Use more ranks.", count, rank));
    for (const auto& [rank, items, count] : shipment_.outgoing) {
      log_message(static_cast<double>(count * shipment_.item_size));
      MPI_Request* request = &sends_.emplace_back();
      if (is_synchronous)
        MPI_Issend(items, static_cast<int>(count), item_, rank, tag_, comm_, request);
      else
        MPI_Isend(items, static_cast<int>(count), item_, rank, tag_, comm_, request);
    }
  }

  bool are_sends_complete() {
    int are_complete = 0;
    MPI_Testall(static_cast<int>(sends_.size()), sends_.data(), &are_complete, MPI_STATUSES_IGNORE);
    return are_complete != 0;
  }

  void receive_from(int sender) {
    MPI_Status status;
    MPI_Probe(sender, tag_, comm_, &status);
    receive(status);
  }

  void receive_if_any_has_come() {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag_, comm_, &has_come, &status);
    if (has_come) receive(status);
  }

  void finish() {
    MPI_Waitall(static_cast<int>(receives_.size()), receives_.data(), MPI_STATUSES_IGNORE);
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
  }

 private:
  void receive(const MPI_Status& probed) {
    int count = 0;
    MPI_Get_count(&probed, item_, &count);
    void* items = shipment_.make_room(probed.MPI_SOURCE, count);
    MPI_Irecv(items, count, item_, probed.MPI_SOURCE, tag_, comm_, &receives_.emplace_back());
  }

  const Shipment& shipment_;
  MPI_Comm comm_;
  int tag_;
  MPI_Datatype item_ = MPI_DATATYPE_NULL;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
};

}  // namespace

// This is the nonblocking consensus. A rank enters a barrier once all its messages have been taken,
// and goes on receiving. When the barrier ends, no message is left anywhere.
void Shipment::exchange(MPI_Comm comm) const {
  if (mpi::size(comm) == 1) return;
  PrivateCommunicator& duplicate = private_communicator(comm);
  const int tag = duplicate.n_discoveries++ % 2 == 0 ? even_discovery_tag : odd_discovery_tag;
  Transit transit(*this, duplicate.comm, tag);
  transit.send_all(/*is_synchronous=*/true);
  while (!transit.are_sends_complete()) transit.receive_if_any_has_come();

  log_reduction();
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(duplicate.comm, &barrier);
  for (int has_ended = 0; !has_ended; MPI_Test(&barrier, &has_ended, MPI_STATUS_IGNORE))
    transit.receive_if_any_has_come();
  transit.finish();
}

void Shipment::exchange(MPI_Comm comm, const std::vector<int>& senders) const {
  if (mpi::size(comm) == 1) return;
  Transit transit(*this, private_communicator(comm).comm, known_senders_tag);
  transit.send_all(/*is_synchronous=*/false);
  const int self = mpi::rank(comm);
  for (const int sender : senders)
    if (sender != self) transit.receive_from(sender);
  transit.finish();
}

}  // namespace sumac::detail
