#include "ghost_exchange.h"

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "../base/private_communicator.h"
#include "gpu_aware_mpi.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {

#ifdef KOKKOS_ENABLE_CUDA
namespace {
void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw Error(std::string("CUDA failed before a ghost exchange: ") + cudaGetErrorString(status));
}
}  // namespace

void DeviceEvent::set() {
  if (!event_) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event, cudaEventDestroy);
  }
  check(cudaEventRecord(static_cast<cudaEvent_t>(event_.get()), ExecutionSpace().cuda_stream()));
}

void DeviceEvent::wait() const {
  check(cudaEventSynchronize(static_cast<cudaEvent_t>(event_.get())));
}
#else
void DeviceEvent::set() {}
void DeviceEvent::wait() const { ExecutionSpace().fence(); }
#endif

template <class Number>
GhostExchange<Number>::GhostExchange(const IndexMap& map, Number* values)
    : map_(map),
      values_(values),
      comm_(private_communicator(map.communicator()).comm),
      shared_entries_(upload("halo entries", map.shared_entries())),
      shared_values_(allocate<Number>("halo values", map.shared_entries().size())) {
  const auto make_buffer = [](Number* data, std::size_t count, const auto& neighbors) {
    Buffer buffer;
    buffer.device = decltype(buffer.device)(data, count);
    buffer.neighbors = &neighbors;
    if (!mpi_reaches_device())
      buffer.staged = allocate_view<decltype(buffer.staged)>("halo on host", count);
    return buffer;
  };
  shared_ = make_buffer(shared_values_.data(), shared_values_.size(), map.ghost_holders());
  ghosts_ = make_buffer(values + map.n_owned(), map.n_ghosts(), map.ghost_owners());
  requests_.reserve(map.ghost_holders().size() + map.ghost_owners().size());
}

// An exception between start and finish must not free the buffers of running messages.
template <class Number>
GhostExchange<Number>::~GhostExchange() {
  wait_for_messages();
}

template <class Number>
void GhostExchange<Number>::start_update() {
  require_task(Task::none);
  const Number* values = values_;
  const LocalIndex* entries = shared_entries_.data();
  Number* packed = shared_values_.data();
  for_each_entry(
      "halo pack", shared_entries_.size(),
      KOKKOS_LAMBDA(std::size_t i) { packed[i] = values[entries[i]]; });
  start(Task::update, shared_, ghosts_);
}

template <class Number>
void GhostExchange<Number>::finish_update() {
  finish(Task::update, shared_, ghosts_);
}

template <class Number>
void GhostExchange<Number>::start_compress() {
  require_task(Task::none);
  if (starts_.size() == 0) plan_compress();
  start(Task::compress, ghosts_, shared_);
}

template <class Number>
void GhostExchange<Number>::finish_compress() {
  finish(Task::compress, ghosts_, shared_);
  log_kernel_flops(sources_.size());
  Number* values = values_;
  Number* ghosts = ghosts_.device.data();
  const Number* received = shared_values_.data();
  const LocalIndex* targets = targets_.data();
  const LocalIndex* starts = starts_.data();
  const LocalIndex* sources = sources_.data();
  const std::size_t n_targets = targets_.size();
  const std::size_t n_ghosts = map_.n_ghosts();
  for_each_entry(
      "halo add", std::max(n_targets, n_ghosts), KOKKOS_LAMBDA(std::size_t i) {
        if (i < n_ghosts) ghosts[i] = 0;
        if (i >= n_targets) return;
        for (LocalIndex j = starts[i]; j < starts[i + 1]; ++j)
          values[targets[i]] += received[sources[j]];
      });
}

template <class Number>
void GhostExchange<Number>::plan_compress() {
  const std::vector<LocalIndex>& entries = map_.shared_entries();
  std::vector<LocalIndex> sources(entries.size());
  std::iota(sources.begin(), sources.end(), 0);
  std::stable_sort(sources.begin(), sources.end(),
                   [&](LocalIndex a, LocalIndex b) { return entries[a] < entries[b]; });
  std::vector<LocalIndex> targets;
  std::vector<LocalIndex> starts;
  for (std::size_t j = 0; j < sources.size(); ++j) {
    if (j > 0 && entries[sources[j]] == targets.back()) continue;
    targets.push_back(entries[sources[j]]);
    starts.push_back(j);
  }
  starts.push_back(sources.size());
  targets_ = upload("halo targets", targets);
  starts_ = upload("halo starts", starts);
  sources_ = upload("halo sources", sources);
}

template <class Number>
void GhostExchange<Number>::require_task(Task expected) const {
  if (task_ != expected)
    throw UsageError(
        "Vector: follow each update_ghost_values_start() or compress_start() by its own "
        "_finish(), before the next exchange of the same vector.");
}

template <class Number>
void GhostExchange<Number>::start(Task task, const Buffer& from, const Buffer& to) {
  task_ = task;
  if (from.staged.size() > 0) Kokkos::deep_copy(ExecutionSpace(), from.staged, from.device);
  if constexpr (on_gpu)
    ready_to_send_.set();
  else
    post(from, to);
}

template <class Number>
void GhostExchange<Number>::finish(Task task, const Buffer& from, const Buffer& to) {
  require_task(task);
  task_ = Task::none;
  if constexpr (on_gpu) {
    // This also shows that the last exchange's upload has left the buffer that we receive into.
    ready_to_send_.wait();
    post(from, to);
  }
  wait_for_messages();
  if (to.staged.size() > 0) Kokkos::deep_copy(ExecutionSpace(), to.device, to.staged);
}

template <class Number>
void GhostExchange<Number>::post(const Buffer& from, const Buffer& to) {
  MPI_Datatype type = std::is_same_v<Number, double> ? MPI_DOUBLE : MPI_FLOAT;
  for (const auto& [rank, offset, count] : *to.neighbors)
    MPI_Irecv(to.for_mpi() + offset, count, type, rank, ghost_tag, comm_,
              &requests_.emplace_back());
  for (const auto& [rank, offset, count] : *from.neighbors) {
    log_message(count * sizeof(Number));
    MPI_Isend(from.for_mpi() + offset, count, type, rank, ghost_tag, comm_,
              &requests_.emplace_back());
  }
}

template <class Number>
void GhostExchange<Number>::wait_for_messages() {
  if (requests_.empty()) return;
  MPI_Waitall(requests_.size(), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

template class GhostExchange<float>;
template class GhostExchange<double>;

}  // namespace sumac::detail
