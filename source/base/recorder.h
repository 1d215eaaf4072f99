#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sumac/base/log.h"

namespace sumac::detail {

/// What a recorder must know of Kokkos, which this part of the library does not link.
struct LoggedDevice {
  bool is_gpu = false;
  void (*fence)() = nullptr;
};

/// The counts of a stage, or of an event at one place among the stages and events around it.
struct LogRecord {
  std::string stage;
  std::string name;
  bool is_stage = false;
  /// For an event, the record of what it is nested in.
  std::size_t parent = 0;
  LogCounts counts{};
  /// The cells that kernels were launched on, by the address at which each kernel reports its flops
  /// per cell. Those are known only once it has run, which the host does not wait for.
  std::map<const double*, double> cells{};
};

/// One call on the timeline, in seconds since the recorder's start.
struct LogSlice {
  std::size_t record;
  double start;
  double duration;
};

/// The state of one `Log` on one rank. The functions of log.h reach every living recorder.
class Recorder {
 public:
  /// The stage around all others.
  static constexpr std::string_view main_stage = "main";
  /// A limit for each record keeps the inner loops from crowding out the events around them.
  static constexpr double max_slices_per_record = 2000;
  /// The limit on the slices of all ranks together.
  static constexpr std::size_t max_slices = 200000;

  Recorder(const LogOptions& options, const LoggedDevice& device);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  void open(std::uint64_t id, std::string_view name, bool is_stage);
  void close(std::uint64_t id);
  void add(double LogCounts::*counter, double amount);
  void add_kernel_flops(double flops);
  void add_cells(const double* flops_per_cell, double n_cells);

  /// Waits for the device, and returns the records in the order of their first calls. The first is
  /// the main stage.
  std::vector<LogRecord> records() const;
  const std::vector<LogSlice>& slices() const { return slices_; }
  std::size_t n_dropped_slices() const { return n_dropped_slices_; }

  bool fences() const { return device_.is_gpu && options_.gpu_time; }
  void fence() const { device_.fence(); }
  /// Whether an event's time covers its kernels, and not just their launches.
  bool times_are_true() const { return !device_.is_gpu || options_.gpu_time; }

 private:
  struct OpenScope {
    std::uint64_t id;
    std::size_t record;
    /// The record in which further events nest: `record`, unless this event shares that with an
    /// outer one of the same name.
    std::size_t innermost_record;
    double start;
    /// False inside a scope of the same name, which gets the counts already.
    bool is_outermost;
  };

  double now() const;
  std::size_t find_record(std::string_view name, bool is_stage);

  LogOptions options_;
  LoggedDevice device_;
  std::size_t slice_capacity_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<LogRecord> records_;
  /// For each record, the records of the events that are directly nested in it.
  std::vector<std::vector<std::size_t>> children_;
  std::vector<OpenScope> open_;
  std::vector<LogSlice> slices_;
  std::size_t n_dropped_slices_ = 0;
};

void add_cells_to_logs(const double* flops_per_cell, double n_cells);

/// See `Log::table` and `Log::json`.
std::string log_table(const Recorder& recorder, MPI_Comm comm);
std::string log_json(const Recorder& recorder, MPI_Comm comm);

/// Adds each counter of `more` to that of `counts`.
void add_counts(LogCounts& counts, const LogCounts& more);

}  // namespace sumac::detail
