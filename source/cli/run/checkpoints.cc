#include "run/checkpoints.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "early_end.h"

namespace sumac::cli {

Checkpoints::Checkpoints(const Problem& problem, Cycles& cycles, Console& console)
    : problem_(problem), cycles_(cycles), console_(console) {
  // A library may have taken the signal for itself while the Runtime started.
  if (problem.checkpoint.file)
    catch_checkpoint_signal();
  else
    release_checkpoint_signal();
}

template <int dim>
void Checkpoints::resume(Mesh<dim>& mesh) {
  const Setting& setting = problem_.checkpoint.resume.value();
  setting.blame([&] {
    const Checkpoint& source = source_.emplace(setting.path(), mesh.communicator());
    if (!source.has("cycle"))
      throw InputError("Another program than \"sumac run\" has written this checkpoint.");
    if (problem_.time && !source.has("stepper"))
      throw InputError(
          "This checkpoint is of a steady problem, and has no time to go on from. Remove this key, "
          "or [time].");
    mesh = source.mesh(mesh);
    load_cycles(source, mesh);
    if (problem_.time) check_times(source, mesh);
    // The final state of a run in time is a good guess, but its cycles have solved another problem.
    if (!problem_.time && source.has("stepper")) cycles_ = {cycles_.present, false, false, {}};
  });
}

template void Checkpoints::resume(Mesh<2>&);
template void Checkpoints::resume(Mesh<3>&);

template <int dim>
void Checkpoints::load_cycles(const Checkpoint& source, const Mesh<dim>& mesh) {
  int refinements = 0;
  std::string reports;
  source.load(mesh, {{"refinements", refinements},
                     {"cycle", cycles_.present},
                     {"adaptivity_stopped", cycles_.has_stopped},
                     {"cycle_solved", cycles_.is_solved},
                     {"reports", reports}});
  cycles_.results = read_reports(reports);
  if (cycles_.present < 0 ||
      (cycles_.is_solved && (cycles_.results.empty() || source.has("stepper"))))
    throw InputError("Its cycles contradict each other.");
  if (refinements != problem_.mesh.refinements)
    throw InputError(fmt::format(
        "This checkpoint is from another mesh. Set refinements = {} in [mesh], or remove "
        "this key.",
        refinements));
  if (cycles_.present > problem_.adaptivity.cycles)
    throw InputError(fmt::format(
        "This checkpoint has been refined further. Set cycles = {} or more in [adaptivity].",
        cycles_.present));
}

template <int dim>
void Checkpoints::check_times(const Checkpoint& source, const Mesh<dim>& mesh) {
  double time = 0;
  double earlier_end = 0;
  source.load(mesh, {{"time", time}, {"end", earlier_end}});
  const double end = problem_.time.value().end;
  // The sum of the steps may miss the number that the user types by some roundings.
  if (end < time - 16 * std::numeric_limits<double>::epsilon() * std::abs(time))
    throw InputError(fmt::format(
        "This checkpoint is at t = {:.15g}, beyond end = {}. Set that or a later end in [time].",
        time, end));
  if (end == earlier_end || cycles_.results.empty()) return;
  cycles_.results.clear();
  console_.print(fmt::format(
      "Note: The cycles before the checkpoint ended at t = {:g}, so their results are left out.",
      earlier_end));
}

void Checkpoints::load(const StateSpace& space, const std::vector<CheckpointItem>& items) {
  problem_.checkpoint.resume.value().blame([&] {
    std::visit([&](const auto& any) { source_.value().load(any.mesh(), items); }, space);
  });
  source_.reset();
}

void Checkpoints::defer_signals() const {
  if (problem_.checkpoint.file) defer_stop_signals(true);
}

void Checkpoints::release_signals() {
  defer_stop_signals(false);
  if (is_requested() && stop_signal_ != 0) stop_by(stop_signal_);
}

bool Checkpoints::is_requested(double patience) {
  if (!problem_.checkpoint.file) return false;
  const bool is_overdue =
      requested_at_ && Clock::now() - *requested_at_ > std::chrono::duration<double>(patience);
  std::array<int, 3> flags{deferred_stop_signal(), take_checkpoint_signal() ? 1 : 0,
                           is_overdue ? 1 : 0};
  MPI_Allreduce(MPI_IN_PLACE, flags.data(), flags.size(), MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  stop_signal_ = flags[0];
  if (!requested_at_ && flags[0] + flags[1] > 0) requested_at_ = Clock::now();
  return requested_at_ && (patience == 0 || flags[2] > 0);
}

bool Checkpoints::is_due(std::int64_t count) {
  const int every = problem_.checkpoint.every;
  return is_requested() || (every > 0 && count % every == 0);
}

void Checkpoints::save(const StateSpace& space, std::vector<CheckpointItem> items,
                       const std::string& state) {
  if (!problem_.checkpoint.file) return;
  const std::string path = problem_.checkpoint.file->path();
  const bool was_requested = is_requested();
  const bool is_2d = std::holds_alternative<FunctionSpace<2>>(space) ||
                     std::holds_alternative<MixedSpace<2>>(space);
  const std::string reports = list_reports(cycles_.results, is_2d ? 2 : 3);
  items.emplace_back("refinements", problem_.mesh.refinements);
  items.emplace_back("cycle", cycles_.present);
  items.emplace_back("adaptivity_stopped", cycles_.has_stopped);
  items.emplace_back("cycle_solved", cycles_.is_solved);
  items.emplace_back("reports", reports);
  std::visit([&](const auto& any) { save_checkpoint(path, any.mesh(), items); }, space);

  const char* quote = path.find(' ') == std::string::npos ? "" : "\"";
  set_resume_advice(
      fmt::format("To go on from {0}, add -checkpoint.resume {2}{1}{2}\n", state, path, quote));
  if (stop_signal_ != 0) stop_by(stop_signal_);
  requested_at_.reset();
  if (was_requested) console_.print(fmt::format("Saved {} in {}", state, path));
}

}  // namespace sumac::cli
