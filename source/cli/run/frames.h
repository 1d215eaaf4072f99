#pragma once

#include "run/domains.h"
#include "sumac/io/time_series.h"

namespace sumac::cli {

/// The VTU frames of a run in time, and their PVD list, which a checkpoint can recognize. All calls
/// are collective.
class Frames {
 public:
  /// What a checkpoint knows of the frames before it.
  struct Extent {
    std::int64_t count = 0;
    double last_time = 0;
    /// A checksum of samples from the first and the last frame.
    std::uint32_t checksum = 0;
  };

  /// Touches no file yet.
  Frames(const std::string& path, AnySpace space, const VtuOptions& options);

  void add(double time, const std::vector<OutputField>& fields);
  bool reaches(double time) const { return extent_.count > 0 && extent_.last_time >= time; }

  /// Puts the frames so far safely on the disk.
  Extent secure();

  /// Whether the files start with the `saved` frames. If they do not, they must hold nothing from
  /// before `time`, and are refused otherwise.
  bool starts_with(const Extent& saved, double time) const;
  /// Drops the frames after the `saved` ones.
  void resume(const Extent& saved);

 private:
  std::string frame_path(std::int64_t index) const;
  std::uint32_t checksum_of_first(std::int64_t count) const;

  std::string path_;
  AnySpace space_;
  MPI_Comm comm_;
  TimeSeries series_;
  Extent extent_;
  /// The checksum of the first frame alone. The user may move that file away while the run goes on.
  std::uint32_t first_checksum_ = 0;
  std::int64_t n_secured_ = 0;
};

}  // namespace sumac::cli
