#include "recorder.h"

#include <algorithm>
#include <mutex>

#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Guards all recorders, since any thread may copy a View.
std::mutex mutex;
std::vector<Recorder*> recorders;
std::atomic<std::uint64_t> last_scope_id{0};

template <class Action>
void for_each_recorder(const Action& action) {
  const std::lock_guard lock(mutex);
  for (Recorder* recorder : recorders) action(*recorder);
}

/// Fences without the lock, as a Kokkos tool may call back.
void fence_if_asked() {
  const Recorder* asking = nullptr;
  for_each_recorder([&](const Recorder& recorder) {
    if (recorder.fences()) asking = &recorder;
  });
  if (asking) asking->fence();
}

}  // namespace

std::atomic<bool> any_log_lives{false};

std::uint64_t LogScope::open(std::string_view name, bool is_stage) {
  const std::uint64_t id = ++last_scope_id;
  fence_if_asked();
  for_each_recorder([&](Recorder& recorder) { recorder.open(id, name, is_stage); });
  return id;
}

void LogScope::close(std::uint64_t id) {
  fence_if_asked();
  for_each_recorder([&](Recorder& recorder) { recorder.close(id); });
}

void add_to_logs(double LogCounts::*counter, double amount) {
  for_each_recorder([&](Recorder& recorder) { recorder.add(counter, amount); });
}

void add_kernel_flops_to_logs(double flops) {
  for_each_recorder([&](Recorder& recorder) { recorder.add_kernel_flops(flops); });
}

void add_cells_to_logs(const double* flops_per_cell, double n_cells) {
  for_each_recorder([&](Recorder& recorder) { recorder.add_cells(flops_per_cell, n_cells); });
}

Recorder::Recorder(const LogOptions& options, const LoggedDevice& device)
    : options_(options), device_(device), slice_capacity_(max_slices / mpi::size(MPI_COMM_WORLD)) {
  open(0, main_stage, true);
  const std::lock_guard lock(mutex);
  recorders.push_back(this);
  any_log_lives = true;
}

Recorder::~Recorder() {
  const std::lock_guard lock(mutex);
  recorders.erase(std::find(recorders.begin(), recorders.end(), this));
  any_log_lives = !recorders.empty();
}

double Recorder::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::size_t Recorder::find_record(std::string_view name, bool is_stage) {
  const std::size_t parent = is_stage ? 0 : open_.back().innermost_record;
  if (is_stage) {
    for (std::size_t record = 0; record < records_.size(); ++record)
      if (records_[record].is_stage && records_[record].name == name) return record;
  } else {
    // An event inside one of the same name shares its record.
    for (std::size_t outer = parent; !records_[outer].is_stage; outer = records_[outer].parent)
      if (records_[outer].name == name) return outer;
    for (const std::size_t child : children_[parent])
      if (records_[child].name == name) return child;
    children_[parent].push_back(records_.size());
  }
  records_.push_back(
      {is_stage ? std::string(name) : records_[parent].stage, std::string(name), is_stage, parent});
  children_.emplace_back();
  return records_.size() - 1;
}

void Recorder::open(std::uint64_t id, std::string_view name, bool is_stage) {
  const bool is_outermost = std::none_of(open_.begin(), open_.end(), [&](const OpenScope& scope) {
    return records_[scope.record].is_stage == is_stage && records_[scope.record].name == name;
  });
  const std::size_t record = find_record(name, is_stage);
  ++records_[record].counts.count;
  // A record comes after those that it is nested in.
  const std::size_t innermost = is_stage ? record : std::max(record, open_.back().innermost_record);
  open_.push_back({id, record, innermost, now(), is_outermost});
}

void Recorder::close(std::uint64_t id) {
  const auto scope = std::find_if(open_.begin(), open_.end(),
                                  [&](const OpenScope& candidate) { return candidate.id == id; });
  if (scope == open_.end()) return;  // The scope is older than this recorder.
  const double duration = now() - scope->start;
  LogCounts& counts = records_[scope->record].counts;
  if (scope->is_outermost) counts.seconds += duration;
  if (options_.timeline) {
    if (counts.count <= max_slices_per_record && slices_.size() < slice_capacity_)
      slices_.push_back({scope->record, scope->start, duration});
    else
      ++n_dropped_slices_;
  }
  open_.erase(scope);
}

void Recorder::add(double LogCounts::*counter, double amount) {
  for (const OpenScope& scope : open_)
    if (scope.is_outermost) records_[scope.record].counts.*counter += amount;
}

void Recorder::add_kernel_flops(double flops) {
  add(&LogCounts::flops, flops);
  if (device_.is_gpu) add(&LogCounts::gpu_flops, flops);
}

void Recorder::add_cells(const double* flops_per_cell, double n_cells) {
  for (const OpenScope& scope : open_)
    if (scope.is_outermost) records_[scope.record].cells[flops_per_cell] += n_cells;
}

std::vector<LogRecord> Recorder::records() const {
  fence();
  const std::lock_guard lock(mutex);
  std::vector<LogRecord> result = records_;
  for (const OpenScope& scope : open_)
    if (scope.is_outermost) result[scope.record].counts.seconds += now() - scope.start;
  for (LogRecord& record : result)
    for (const auto& [flops_per_cell, n_cells] : record.cells) {
      record.counts.flops += *flops_per_cell * n_cells;
      if (device_.is_gpu) record.counts.gpu_flops += *flops_per_cell * n_cells;
    }
  return result;
}

}  // namespace sumac::detail
