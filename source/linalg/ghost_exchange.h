#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/index_map.h"

namespace sumac::detail {

/// A point in the device's queue. Unlike a fence, waiting for it ignores the work queued later.
class DeviceEvent {
 public:
  void set();
  void wait() const;

 private:
  std::shared_ptr<void> event_;
};

/// Moves one vector's halo between the ranks, and keeps the buffers for that.
///
/// On a CPU, starting posts the messages. On a GPU it only queues the packing, so the host never
/// lets the device run dry; finishing posts the messages while the device does the work that was
/// queued in between. All ranks start and finish in the same order, so MPI's ordering tells apart
/// the messages of several vectors.
template <class Number>
class GhostExchange {
 public:
  /// `values` is the vector's storage. It and `map` must outlive the exchange.
  GhostExchange(const IndexMap& map, Number* values);
  ~GhostExchange();
  GhostExchange(const GhostExchange&) = delete;
  GhostExchange& operator=(const GhostExchange&) = delete;

  void start_update();
  void finish_update();
  void start_compress();
  void finish_compress();

  /// An estimate of the device memory that the exchange of a vector keeps, once it has run both
  /// ways.
  static std::size_t bytes(const IndexMap& map) {
    return map.shared_entries().size() * (sizeof(Number) + 4 * sizeof(LocalIndex));
  }

 private:
  enum class Task { none, update, compress };

  /// One end of the messages: a device array, and a host copy if MPI cannot reach the device.
  struct Buffer {
    Kokkos::View<Number*, MemorySpace, Kokkos::MemoryUnmanaged> device;
    Kokkos::View<Number*, PinnedSpace> staged;
    const std::vector<IndexMap::Neighbor>* neighbors = nullptr;

    Number* for_mpi() const { return staged.size() > 0 ? staged.data() : device.data(); }
  };

  void plan_compress();
  void require_task(Task expected) const;
  void start(Task task, const Buffer& from, const Buffer& to);
  void finish(Task task, const Buffer& from, const Buffer& to);
  void post(const Buffer& from, const Buffer& to);
  void wait_for_messages();

  const IndexMap& map_;
  Number* values_;
  MPI_Comm comm_;
  DeviceArray<LocalIndex> shared_entries_;
  DeviceArray<Number> shared_values_;
  Buffer shared_;
  Buffer ghosts_;

  // Compress adds shared_values_[sources_[j]] to values_[targets_[i]], for j from starts_[i] up to
  // starts_[i + 1].
  DeviceArray<LocalIndex> targets_;
  DeviceArray<LocalIndex> starts_;
  DeviceArray<LocalIndex> sources_;

  Task task_ = Task::none;
  DeviceEvent ready_to_send_;
  std::vector<MPI_Request> requests_;
};

}  // namespace sumac::detail
