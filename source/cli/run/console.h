#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "sumac/solvers/result.h"

namespace sumac::cli {

/// Flushes standard output. Returns why a write to it has failed, if any has so far.
std::optional<std::string> standard_output_failure();

/// What the user sees of a run. Only the first rank prints.
class Console {
 public:
  Console();
  ~Console() { clear_bar(); }

  /// A write that fails does not stop the run. See `standard_output_failure`.
  void print(const std::string& line);

  /// Returns what `work` prints, in place of showing it.
  std::string capture(const std::function<void()>& work);

  /// Draws a bar on a terminal, and elsewhere prints a line every few seconds.
  void show_progress(const std::string& status, double fraction);

  /// Names a step around the solve that starts now, and the share of set-up that lies before it.
  void show_step(const std::string& step, double fraction);

  /// Shows how far the residual has fallen, on a logarithmic scale.
  Monitor monitor(const std::string& solver, double tolerance);

 private:
  using Clock = std::chrono::steady_clock;

  void clear_bar();

  bool is_root_;
  bool is_terminal_;
  bool has_bar_ = false;
  std::optional<std::string> captured_;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace sumac::cli
