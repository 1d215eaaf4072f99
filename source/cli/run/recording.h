#pragma once

#include "run/frames.h"
#include "run/history.h"
#include "run/session.h"
#include "sumac/io/checkpoint_item.h"

namespace sumac::cli {

/// What a run in time writes on its way: the frames of a series, and the history of the probes. All
/// calls are collective.
class Recording {
 public:
  using Fields = std::function<std::vector<OutputField>(double time, const Vector<double>& u)>;
  using Row = std::function<std::vector<double>(double time, const Vector<double>& u)>;

  /// Records nothing until `include_series` or `include_history` asks for it.
  Recording(const Session& session, AnySpace space);
  void include_series(Fields fields);
  void include_history(const std::vector<std::string>& columns, Row row);

  /// Replaces the files, and records the first state.
  void start(double time, const Vector<double>& u);
  /// Goes on from the state of a checkpoint, once `items` has been loaded from that.
  void resume(double time, const Vector<double>& u);
  void add(std::int64_t step, double time, const Vector<double>& u);
  /// Gives the last state a frame if it has none. A checkpoint from before this call does not count
  /// that frame, so a run to a later end drops it.
  void finish(double time, const Vector<double>& u);

  /// Puts all that has been recorded on the disk, and into `items`.
  void secure();
  /// What a checkpoint holds of the files.
  std::vector<CheckpointItem> items();

 private:
  void add_frame(double time, const Vector<double>& u);
  void start_history(double time, const Vector<double>& u);

  const Session& session_;
  AnySpace space_;
  std::optional<Frames> frames_;
  Fields fields_;
  Frames::Extent saved_frames_;
  std::optional<History> history_;
  Row row_;
  History::Extent saved_history_;
};

}  // namespace sumac::cli
