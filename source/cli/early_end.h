#pragma once

// What the command still does when a failure or a signal ends it. A signal may come in the middle
// of any collective call, and a launcher kills the ranks a second later. So all that is worth
// keeping is on the disk already, and all that is left to say is prepared here. Only a run that
// writes checkpoints has signals wait, until the ranks can save their state together.

#include <csignal>
#include <string>

namespace sumac::cli {

/// From now on, SIGINT and SIGTERM call `end_early` before they end the process. The signals of a
/// closed pipe and of too large a file become failed writes.
void handle_signals(bool is_root);

/// From now on SIGUSR1 is noted for `take_checkpoint_signal`, and does not end the process.
void catch_checkpoint_signal();
/// Gives SIGUSR1 the action that it had before the first `catch_checkpoint_signal`, and delivers
/// the signal if it has come.
void release_checkpoint_signal();
/// Whether SIGUSR1 has come since the last call.
bool take_checkpoint_signal();

/// While this is on, the first SIGINT or SIGTERM is only noted. The second still ends the process.
void defer_stop_signals(bool is_on);
/// The stop signal that was noted, or zero.
int deferred_stop_signal();
/// Ends the process as `signal` would have.
[[noreturn]] void stop_by(int signal);

/// The line with which `end_early` says how to go on.
void set_resume_advice(std::string line);

/// The results that `end_early` prints.
void set_unprinted_results(std::string text);

/// The folder of the results so far, or nothing, and the `files` in it that a user would open.
void set_kept_folder(std::string folder, const std::string& files);

/// Removes a half-written file, prints the results so far, and says where their files are. A signal
/// handler may call it. It acts once.
void end_early();

/// Blocks SIGINT and SIGTERM for its lifetime.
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
