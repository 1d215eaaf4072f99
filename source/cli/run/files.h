#pragma once

#include <filesystem>

#include "problem/problem.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

/// The files that a run writes. Pictures go into a hidden folder, and take their places only when
/// the run has succeeded. All calls are collective.
class Files {
 public:
  /// Refuses a path that cannot be written, or that is one of the run's inputs.
  Files(const Problem& problem, MPI_Comm comm);
  ~Files();
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;

  bool wants_picture() const { return !picture_.empty(); }
  bool wants_series() const { return picture_.extension() == ".pvd"; }
  /// Where to write the VTU or PVD file. It drops the drafts so far.
  std::string start_draft();

  /// Returns the paths for the user to open.
  std::vector<std::string> publish(const std::string& report);

 private:
  void on_root(const std::function<void()>& work) const;

  MPI_Comm comm_;
  std::filesystem::path picture_;
  std::filesystem::path report_;
  std::filesystem::path drafts_;
};

}  // namespace sumac::cli
