// The part of the log that needs Kokkos. It hooks into copies alone: a hook on kernels or regions
// would make Kokkos fence around each of them.

#include "sumac/base/log.h"

#include "recorder.h"
#include "sumac/base/detail/flop_tally.h"
#include "sumac/base/detail/kokkos.h"
#include "sumac/base/error.h"

namespace sumac {
namespace {

namespace tools = Kokkos::Tools::Experimental;

constexpr int max_tallies = 4096;

/// What all living logs share.
struct LogGlobals {
  int n_logs = 0;
  bool is_hooked = false;
  /// The deep-copy hook of the user's Kokkos tool, if any, which our hook calls in turn.
  Kokkos::Tools::beginDeepCopyFunction next_hook = nullptr;
  Kokkos::View<double*, detail::PinnedSpace> tallies;
  int n_tallies_taken = 0;
} shared;

/// Pinned memory, such as "CudaHostPinned", is host memory too.
bool is_host(const Kokkos::Tools::SpaceHandle& space) {
  return std::string_view(space.name).find("Host") != std::string_view::npos;
}

/// Kokkos reports a fill as a copy of the whole View from the host, under one of these labels.
bool is_scalar(std::string_view label) { return label == "Scalar" || label == "(none)"; }

void count_copy(Kokkos::Tools::SpaceHandle to_space, const char* to_label, const void* to,
                Kokkos::Tools::SpaceHandle from_space, const char* from_label, const void* from,
                std::uint64_t bytes) {
  const bool is_upload = is_host(from_space);
  const bool is_fill = is_upload && is_scalar(from_label);
  if (is_upload != is_host(to_space) && !is_fill && to != from && bytes > 0) {
    detail::add_to_logs(is_upload ? &LogCounts::cpu_to_gpu_count : &LogCounts::gpu_to_cpu_count, 1);
    detail::add_to_logs(is_upload ? &LogCounts::cpu_to_gpu_bytes : &LogCounts::gpu_to_cpu_bytes,
                        bytes);
  }
  if (shared.next_hook)
    shared.next_hook(to_space, to_label, to, from_space, from_label, from, bytes);
}

void fence() { Kokkos::fence(); }

void attach() {
  shared.tallies = decltype(shared.tallies)("log tallies", max_tallies);
  if (shared.is_hooked) return;
  shared.next_hook = tools::get_callbacks().begin_deep_copy;
  tools::set_begin_deep_copy_callback(count_copy);
  shared.is_hooked = true;
}

void detach() {
  fence();  // A running kernel may still write its tally.
  shared.tallies = {};
  // A hook that was set after ours may call ours, which must then stay in the chain.
  if (tools::get_callbacks().begin_deep_copy != count_copy) return;
  tools::set_begin_deep_copy_callback(shared.next_hook);
  shared.is_hooked = false;
}

}  // namespace

double* detail::book_cells(int& slot, double n_cells) {
  if (slot < 0) slot = shared.n_tallies_taken++;
  if (slot >= max_tallies) throw Error("The log cannot count the flops of so many kernels.");
  double* tally = shared.tallies.data() + slot;
  add_cells_to_logs(tally, n_cells);
  return tally;
}

Log::Log(const LogOptions& options) {
  if (!Kokkos::is_initialized()) throw UsageError("Create a sumac::Runtime before a sumac::Log.");
  if (shared.n_logs++ == 0) attach();
  recorder_ = std::make_unique<detail::Recorder>(options, detail::LoggedDevice{on_gpu, fence});
}

Log::~Log() {
  recorder_.reset();
  if (--shared.n_logs == 0) detach();
}

LogCounts Log::event(std::string_view name) const {
  LogCounts counts;
  for (const detail::LogRecord& record : recorder_->records())
    if (!record.is_stage && record.name == name) detail::add_counts(counts, record.counts);
  return counts;
}

LogCounts Log::total() const { return recorder_->records().front().counts; }

std::string Log::table(MPI_Comm comm) const { return detail::log_table(*recorder_, comm); }

std::string Log::json(MPI_Comm comm) const { return detail::log_json(*recorder_, comm); }

}  // namespace sumac
