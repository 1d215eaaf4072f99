#include "run/recording.h"

#include <fmt/format.h>

namespace sumac::cli {

Recording::Recording(const Session& session, AnySpace space)
    : session_(session), space_(std::move(space)) {}

void Recording::include_series(Fields fields) {
  frames_.emplace(session_.files.start_series(), space_, session_.problem.output.vtu);
  fields_ = std::move(fields);
}

void Recording::include_history(const std::vector<std::string>& columns, Row row) {
  history_.emplace(session_.files.start_history(), columns, session_.grid.column_communicator());
  row_ = std::move(row);
}

void Recording::start(double time, const Vector<double>& u) {
  if (history_) start_history(time, u);
  if (frames_) add_frame(time, u);
}

void Recording::resume(double time, const Vector<double>& u) {
  // Both files are checked before either loses anything.
  const bool continues_history = history_ && history_->starts_with(saved_history_, time);
  const bool continues_series = frames_ && frames_->starts_with(saved_frames_, time);
  const auto note_start = [&](const std::string& path) {
    session_.console.print(fmt::format(
        "Note: There is no {} from before the checkpoint, so it starts at t = {:g}.", path, time));
  };
  if (continues_series) {
    frames_->resume(saved_frames_);
  } else if (frames_) {
    note_start(session_.files.start_series());
    add_frame(time, u);
  }
  if (continues_history) {
    history_->resume(saved_history_);
  } else if (history_) {
    note_start(session_.files.start_history());
    start_history(time, u);
  }
}

void Recording::add(std::int64_t step, double time, const Vector<double>& u) {
  if (history_) history_->add(row_(time, u));
  if (frames_ && step % session_.problem.output.every == 0) add_frame(time, u);
}

void Recording::finish(double time, const Vector<double>& u) {
  if (frames_ && !frames_->reaches(time)) add_frame(time, u);
  if (history_) history_->close();
}

void Recording::secure() {
  saved_frames_ = frames_ ? frames_->secure() : Frames::Extent();
  saved_history_ = history_ ? history_->secure() : History::Extent();
}

std::vector<CheckpointItem> Recording::items() {
  return {{"frames", saved_frames_.count},
          {"last_frame_time", saved_frames_.last_time},
          {"frames_checksum", saved_frames_.checksum},
          {"history_bytes", saved_history_.n_bytes},
          {"history_checksum", saved_history_.checksum}};
}

void Recording::add_frame(double time, const Vector<double>& u) {
  frames_.value().add(time, fields_(time, u));
  session_.files.add_frame();
}

void Recording::start_history(double time, const Vector<double>& u) {
  History& history = history_.value();
  history.start();
  session_.files.add_history();
  history.add(row_(time, u));
}

}  // namespace sumac::cli
