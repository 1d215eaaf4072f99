#pragma once

#include <map>

#include "run/output_paths.h"

namespace sumac::cli {

/// The files that a run writes. They go into a folder such as "heat.partial", and take their places
/// only when the run has succeeded. Otherwise the folder stays, and the last message names what is
/// in it. With checkpoints, the series and the history go straight to their places, where a later
/// run continues them. Calls that make or move files are collective on all ranks.
class Files {
 public:
  /// Refuses all paths that are bad already.
  Files(const Problem& problem, MPI_Comm comm);

  bool wants_picture() const { return !picture_.empty(); }
  bool wants_series() const { return picture_.extension() == ".pvd"; }
  /// Whether the series and the history skip the folder.
  bool records_in_place() const { return problem_.checkpoint.is_used(); }

  /// Where to write the VTU file of a cycle. Call `add_picture` once it is there.
  std::string start_picture();
  void add_picture();

  /// Where to write the PVD file. Call `add_frame` for each frame that is there.
  std::string start_series();
  void add_frame();

  /// Where to write the history. Call `add_history` once it is there.
  std::string start_history();
  void add_history();

  /// Writes the CSV file of a line. A later cycle may do so again.
  void add_line(const LineInput& line, const std::string& table);

  /// Writes the JSON report, if one is wanted.
  void add_report(const std::string& report);

  /// Returns the paths for the user to open.
  std::vector<std::string> publish();

 private:
  /// The place of an output in the folder, which the first call makes.
  std::string stage(const std::string& path);
  void add_text(const std::string& path, const std::string& text);
  /// Adds a file in the folder to those that the message of an early end names.
  void mention(const std::string& file);
  void publish_on_root();

  const Problem& problem_;
  MPI_Comm comm_;
  std::filesystem::path picture_;
  /// The staged files. Only rank 0 uses them, since that rank must not wait for others while it
  /// blocks signals.
  StagedFiles on_root_{MPI_COMM_SELF};
  /// What `stage` has returned for each path.
  std::map<std::string, std::string> staged_;
  std::filesystem::path folder_;
  std::vector<std::string> mentioned_;
};

}  // namespace sumac::cli
