#include "run/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sumac/base/mpi.h"

namespace sumac::cli {

Console::Console()
    : is_root_(mpi::rank(MPI_COMM_WORLD) == 0), is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(const std::string& line) {
  if (!is_root_) return;
  clear_bar();
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

void Console::show_progress(const std::string& status, double fraction) {
  const std::chrono::milliseconds pause(is_terminal_ ? 100 : 3000);
  if (!is_root_ || Clock::now() - last_shown_ < pause) return;
  last_shown_ = Clock::now();
  const int percent = fraction > 0 ? static_cast<int>(100 * std::min(fraction, 1.0)) : 0;
  has_bar_ = is_terminal_;
  if (is_terminal_)
    fmt::print(stderr, "\r[{:<20}] {:3}% {}\x1b[K", std::string(percent / 5, '#'), percent, status);
  else
    fmt::print(stderr, "{:3}% {}\n", percent, status);
}

void Console::show_step(const std::string& step, double fraction) {
  // A step says nothing more until it ends, so a terminal must not keep the name of an earlier one.
  if (is_terminal_) last_shown_ = {};
  show_progress(step, fraction);
}

Monitor Console::monitor(const std::string& solver, double tolerance) {
  return [this, solver, tolerance, first = 0.0](int iteration, double residual) mutable {
    if (iteration == 0) first = residual;
    show_progress(fmt::format("{} iteration {}, residual {:.2e}", solver, iteration, residual),
                  std::log(residual / first) / std::log(tolerance));
  };
}

void Console::clear_bar() {
  if (std::exchange(has_bar_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace sumac::cli
