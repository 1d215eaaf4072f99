#pragma once

#include "run/output_paths.h"

namespace sumac::cli {

/// The files that a run writes. They go into a folder such as "heat.partial", and take their places
/// only when the run has succeeded. Otherwise the folder stays. Calls that make or move files are
/// collective.
class Files {
 public:
  Files(const Problem& problem, MPI_Comm comm) : comm_(comm), paths_(problem, comm) {}

  bool wants_picture() const { return !paths_.picture.empty(); }
  bool wants_series() const { return paths_.has_series(); }

  /// Where to write the VTU file of a cycle. Call `add_picture` once it is there.
  std::string start_picture();
  void add_picture();

  /// Where to write the PVD file. Call `add_frame` for each frame that is there.
  std::string start_series();
  void add_frame(double time);

  /// Writes it, if one is wanted.
  void add_report(const std::string& report);

  /// Returns the paths for the user to open.
  std::vector<std::string> publish();

 private:
  void make_folder();
  /// Has an early end name a file in the folder.
  void mention(const std::filesystem::path& file);
  void publish_series() const;

  std::filesystem::path kept_picture() const;
  std::filesystem::path kept_series() const { return folder_ / paths_.picture.filename(); }
  std::filesystem::path kept_report() const { return folder_ / "report.json"; }

  MPI_Comm comm_;
  OutputPaths paths_;
  std::filesystem::path folder_;
  std::vector<std::string> mentioned_;
  std::vector<double> frame_times_;
};

}  // namespace sumac::cli
