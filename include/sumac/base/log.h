#pragma once

// The log of times, flops, messages and transfers; see doc/log.md. While no `Log` lives, each call
// here costs one test of a flag.

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sumac {

/// What one rank did in an event, with all that is nested in it.
struct LogCounts {
  double count = 0;
  double seconds = 0;
  double flops = 0;
  /// The part of `flops` that a GPU did.
  double gpu_flops = 0;
  double messages = 0;
  double message_bytes = 0;
  double reductions = 0;
  double cpu_to_gpu_count = 0;
  double cpu_to_gpu_bytes = 0;
  double gpu_to_cpu_count = 0;
  double gpu_to_cpu_bytes = 0;
};

namespace detail {

class Recorder;

extern std::atomic<bool> any_log_lives;

inline bool is_logging() { return any_log_lives.load(std::memory_order_relaxed); }

void add_to_logs(double LogCounts::*counter, double amount);
void add_kernel_flops_to_logs(double flops);

class LogScope {
 public:
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;

 protected:
  LogScope(std::string_view name, bool is_stage) : id_(is_logging() ? open(name, is_stage) : 0) {}
  ~LogScope() {
    if (id_ != 0) close(id_);
  }

 private:
  static std::uint64_t open(std::string_view name, bool is_stage);
  static void close(std::uint64_t id);

  std::uint64_t id_;
};

}  // namespace detail

/// While it lives, all that happens is logged under `name`, and under the events around it. Any
/// rank may have events that the others lack.
class LogEvent : detail::LogScope {
 public:
  [[nodiscard]] explicit LogEvent(std::string_view name) : LogScope(name, false) {}
};

/// Gives the events that start while it lives a section of their own in the table.
class LogStage : detail::LogScope {
 public:
  [[nodiscard]] explicit LogStage(std::string_view name) : LogScope(name, true) {}
};

/// Declares flops that this rank did on the host.
inline void log_flops(double flops) {
  if (detail::is_logging()) detail::add_to_logs(&LogCounts::flops, flops);
}

/// Declares flops that this rank did in a Kokkos kernel, and so on the GPU if there is one.
inline void log_kernel_flops(double flops) {
  if (detail::is_logging()) detail::add_kernel_flops_to_logs(flops);
}

/// Declares a message that this rank sent.
inline void log_message(double bytes) {
  if (!detail::is_logging()) return;
  detail::add_to_logs(&LogCounts::messages, 1);
  detail::add_to_logs(&LogCounts::message_bytes, bytes);
}

/// Declares a reduction over the ranks.
inline void log_reduction() {
  if (detail::is_logging()) detail::add_to_logs(&LogCounts::reductions, 1);
}

struct LogOptions {
  /// Waits for the GPU around each event, so that times are those of the kernels.
  bool gpu_time = false;
  /// Keeps single calls for the timeline of `Log::json`.
  bool timeline = false;
};

/// A log of all events during its lifetime. `Runtime` keeps one for `-log_view` and
/// `SUMAC_PROFILE`; make your own to look at a part of a program. Several may live at once, and
/// none may outlive the `Runtime`.
class Log {
 public:
  explicit Log(const LogOptions& options = {});
  ~Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  /// This rank's counts for an event, in all stages. Zeros if it never ran.
  LogCounts event(std::string_view name) const;
  /// This rank's counts since the log was made.
  LogCounts total() const;

  /// The table of `-log_view` on rank 0, and nothing elsewhere. Collective.
  std::string table(MPI_Comm comm) const;
  /// The text of `SUMAC_PROFILE` on rank 0, and nothing elsewhere. Collective.
  std::string json(MPI_Comm comm) const;

 private:
  std::unique_ptr<detail::Recorder> recorder_;
};

}  // namespace sumac
