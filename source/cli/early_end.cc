#include "early_end.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <string_view>
#include <utility>

#include "sumac/base/shutdown.h"

namespace sumac::cli {
namespace {

/// Only the main thread touches this, and only while signals are held.
struct EarlyEnd {
  pthread_t main_thread{};
  bool is_root = false;
  bool is_terminal = false;
  bool is_done = false;
  std::string results;
  std::string folder;
  std::string notice;
  std::string resume_advice;
  bool defers = false;
  int deferred_signal = 0;
  std::chrono::steady_clock::time_point deferred_at;
} early_end;

std::atomic<bool> has_checkpoint_signal = false;
struct sigaction earlier_checkpoint_action;

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

void write_unbuffered(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file, text.data(), text.size());
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

/// Writes over the progress bar.
void write_message(std::string_view line) {
  if (early_end.is_terminal) write_unbuffered(STDERR_FILENO, "\r\x1b[K");
  write_unbuffered(STDERR_FILENO, line);
}

void on_stop_signal(int signal) {
  if (pthread_equal(pthread_self(), early_end.main_thread) == 0) {
    pthread_kill(early_end.main_thread, signal);
    return;
  }
  if (!early_end.defers) stop_by(signal);
  const auto now = std::chrono::steady_clock::now();
  if (early_end.deferred_signal != 0) {
    // A tool such as timeout signals the process and then its group, which is one request.
    const bool is_echo = signal == early_end.deferred_signal &&
                         now - early_end.deferred_at < std::chrono::milliseconds(100);
    if (is_echo) return;
    stop_by(signal);
  }
  early_end.deferred_signal = signal;
  early_end.deferred_at = now;
  if (!early_end.is_root) return;
  const int interrupted_error = errno;
  write_message("Stopping at the next checkpoint. A second signal stops the run at once.\n");
  errno = interrupted_error;
}

}  // namespace

void handle_signals(bool is_root) {
  early_end.main_thread = pthread_self();
  early_end.is_root = is_root;
  early_end.is_terminal = isatty(STDERR_FILENO) != 0;
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
  action.sa_mask = stop_signals();
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void catch_checkpoint_signal() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { has_checkpoint_signal = true; };
  action.sa_flags = SA_RESTART;
  static bool is_first_call = true;
  sigaction(SIGUSR1, &action,
            std::exchange(is_first_call, false) ? &earlier_checkpoint_action : nullptr);
}

void release_checkpoint_signal() {
  sigaction(SIGUSR1, &earlier_checkpoint_action, nullptr);
  if (take_checkpoint_signal()) raise(SIGUSR1);
}

bool take_checkpoint_signal() { return has_checkpoint_signal.exchange(false); }

void defer_stop_signals(bool is_on) {
  const SignalsHeld held;
  early_end.defers = is_on;
}

int deferred_stop_signal() {
  const SignalsHeld held;
  return early_end.deferred_signal;
}

void stop_by(int signal) {
  const SignalsHeld held;
  if (!early_end.is_root) {
    // A launcher may kill all ranks as soon as one has ended, so rank 0 gets a head start.
    constexpr int milliseconds = 500;
    poll(nullptr, 0, milliseconds);
  } else if (!early_end.is_done) {
    write_message(signal == SIGINT ? "sumac: Interrupted by SIGINT.\n"
                                   : "sumac: Interrupted by SIGTERM.\n");
    end_early();
  }
  // A shell stops a loop of commands only if the signal itself has ended one.
  std::signal(signal, SIG_DFL);
  const sigset_t signals = stop_signals();
  raise(signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  _exit(128 + signal);  // The first process of a container outlives the signal.
}

void set_resume_advice(std::string line) {
  const SignalsHeld held;
  early_end.resume_advice = std::move(line);
}

void set_unprinted_results(std::string text) {
  const SignalsHeld held;
  early_end.results = std::move(text);
}

void set_kept_folder(std::string folder, const std::string& files) {
  const SignalsHeld held;
  early_end.notice = "The results so far are in " + files + "\n";
  early_end.folder = std::move(folder);
}

void end_early() {
  const SignalsHeld held;
  if (!early_end.is_root || std::exchange(early_end.is_done, true)) return;
  remove_unfinished_file();
  write_unbuffered(STDOUT_FILENO, early_end.results);
  // This removes the folder only if it is empty.
  if (!early_end.folder.empty() && rmdir(early_end.folder.c_str()) != 0 && errno != ENOENT)
    write_unbuffered(STDERR_FILENO, early_end.notice);
  write_unbuffered(STDERR_FILENO, early_end.resume_advice);
}

SignalsHeld::SignalsHeld() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, &previous_);
}

SignalsHeld::~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

}  // namespace sumac::cli
