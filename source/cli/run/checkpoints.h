#pragma once

#include <chrono>

#include "problem/problem.h"
#include "run/report.h"
#include "run/spaces.h"
#include "sumac/io/checkpoint.h"

namespace sumac::cli {

/// How far a run has come through its cycles of refinement. Every checkpoint holds this.
struct Cycles {
  /// The number of the present cycle, from zero on.
  int present = 0;
  /// Says that adaptivity has stopped early, which makes the present cycle the last.
  bool has_stopped = false;
  /// Says that `results` ends with those of the present cycle.
  bool is_solved = false;
  std::vector<Results> results;
};

/// A vector on a space, or a stepper whose solution lies in it.
template <class Content>
CheckpointItem item_on(const StateSpace& space, const std::string& name, Content& content) {
  return std::visit([&](const auto& any) { return CheckpointItem(name, any, content); }, space);
}

/// The checkpoint that a run resumes from, those that it writes, and the signals that ask for them.
/// The names of their items are a format that later versions must read: see doc/command.md. All
/// calls are collective on all ranks.
class Checkpoints {
 public:
  /// `cycles` is saved with each checkpoint, and `resume` sets it.
  Checkpoints(const Problem& problem, Cycles& cycles, Console& console);

  /// Opens the file of `resume`, and gives the problem's `mesh` the saved refinement. Refuses
  /// a file from which the problem cannot go on.
  template <int dim>
  void resume(Mesh<dim>& mesh);
  /// Whether the file of `resume` is open, and waits for `load`.
  bool is_resuming() const { return source_.has_value(); }
  /// Loads the state on the file's mesh, and closes it.
  void load(const StateSpace& space, const std::vector<CheckpointItem>& items);

  /// Says that there is work to lose from now on, so that a signal must wait for a checkpoint.
  void defer_signals() const;
  /// Says that all work is saved.
  void release_signals();
  /// Whether a signal to any rank has asked for a checkpoint, at least `patience` seconds ago.
  bool is_requested(double patience = 0);
  /// Whether a signal asks for a checkpoint, or `every` does after so many steps or cycles.
  bool is_due(std::int64_t count);

  /// Writes a checkpoint, if the problem names a file. Then ends the process if a signal has asked
  /// for that. `state`, such as "t = 0.5", is for the user.
  void save(const StateSpace& space, std::vector<CheckpointItem> items, const std::string& state);

 private:
  using Clock = std::chrono::steady_clock;

  template <int dim>
  void load_cycles(const Checkpoint& source, const Mesh<dim>& mesh);
  template <int dim>
  void check_times(const Checkpoint& source, const Mesh<dim>& mesh);

  const Problem& problem_;
  Cycles& cycles_;
  Console& console_;
  std::optional<Checkpoint> source_;
  /// When the ranks learned of a signal that no checkpoint has answered yet.
  std::optional<Clock::time_point> requested_at_;
  int stop_signal_ = 0;
};

}  // namespace sumac::cli
