#include "run/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// Writes text. Unlike `fmt::print` it never throws, which it would do on one rank alone.
void put(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

}  // namespace

std::optional<std::string> standard_output_failure() {
  static std::optional<std::string> failure;
  const bool is_flushed = std::fflush(stdout) == 0;
  if (!failure && std::ferror(stdout) != 0)
    failure = is_flushed ? "Some of it is lost" : std::strerror(errno);
  return failure;
}

Console::Console()
    : is_root_(mpi::rank(MPI_COMM_WORLD) == 0), is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(const std::string& line) {
  if (!is_root_) return;
  if (captured_) {
    *captured_ += line + '\n';
    return;
  }
  clear_bar();
  put(stdout, line + '\n');
  standard_output_failure();
}

std::string Console::capture(const std::function<void()>& work) {
  captured_.emplace();
  work();
  return std::exchange(captured_, std::nullopt).value_or("");
}

void Console::show_progress(const std::string& status, double fraction) {
  const std::chrono::milliseconds pause(is_terminal_ ? 100 : 3000);
  if (!is_root_ || Clock::now() - last_shown_ < pause) return;
  last_shown_ = Clock::now();
  const int percent = fraction > 0 ? static_cast<int>(100 * std::min(fraction, 1.0)) : 0;
  has_bar_ = is_terminal_;
  if (is_terminal_)
    put(stderr,
        fmt::format("\r[{:<20}] {:3}% {}\x1b[K", std::string(percent / 5, '#'), percent, status));
  else
    put(stderr, fmt::format("{:3}% {}\n", percent, status));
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
  if (std::exchange(has_bar_, false)) put(stderr, "\r\x1b[K");
}

}  // namespace sumac::cli
