#pragma once

// What the command still does when a failure or a signal ends it. A signal may come in the middle
// of any collective call, and a launcher kills the ranks a second later. So all that is worth
// keeping is on the disk already, and all that is left to say is prepared here.

#include <csignal>
#include <string>

namespace sumac::cli {

/// From now on, SIGINT and SIGTERM call `end_early` before they end the process. The signals of a
/// closed pipe and of too large a file become failed writes.
void handle_signals(bool is_root);

/// The results that `end_early` prints.
void set_unprinted_results(std::string text);

/// The folder of the results so far, or nothing, and the `files` in it that a user would open.
void set_kept_folder(std::string folder, const std::string& files);

/// Removes a half-written file, prints the results so far, and says where their files are. A signal
/// handler may call it. It acts once.
void end_early();

/// SIGINT and SIGTERM wait while it lives.
class SignalsHeld {
 public:
  SignalsHeld();
  ~SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t previous_{};
};

}  // namespace sumac::cli
