#pragma once

// Files that rank 0 reads and writes for all ranks. Each call here is collective, and throws an
// InputError with the path and the reason if it fails.

#include <mpi.h>

#include <memory>
#include <string>

namespace sumac {

/// The contents of a file, which only rank 0 needs to see.
std::string read_text(const std::string& path, MPI_Comm comm = MPI_COMM_WORLD);

/// Writes rank 0's `text`. The file appears whole or not at all.
void write_text(const std::string& path, const std::string& text, MPI_Comm comm = MPI_COMM_WORLD);

/// The files of a run. Its outputs are checked before the work, are written in a new folder such as
/// "heat.partial", and take their places only when `publish` is called. So a run that fails leaves
/// earlier results as they were, and its own in that folder.
///
/// No file may serve two purposes, by whatever path or link, nor be the profile of the log. A
/// `purpose`, such as "the mesh", is for the message that says so.
class StagedFiles {
 public:
  explicit StagedFiles(MPI_Comm comm = MPI_COMM_WORLD);
  ~StagedFiles();
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;

  /// Registers a file that the run reads, so that no output may replace it.
  void add_input(const std::string& path, const std::string& purpose);
  /// Registers an output, and refuses a path that cannot be written. In the folder the file has
  /// `staged_name`, or by default its own name, with a number in front if that is taken.
  void add_output(const std::string& path, const std::string& purpose,
                  const std::string& staged_name = "");
  /// Registers the PVD file of a `TimeSeries` as an output, with all frames that it may get.
  void add_series(const std::string& path, const std::string& purpose);

  /// Stages in `folder` in place of a new one, and removes what killed runs have left: the outputs
  /// in it, and the drafts of all outputs. It suits a job that is killed and started again, and
  /// never runs twice at once. Call it after adding the files, and before `stage`.
  void take_over(const std::string& folder);

  /// Where to write the output that was added as `path`. The first call makes the folder, beside
  /// the first series or else the first output.
  std::string stage(const std::string& path);

  /// Moves all staged outputs to their places, and removes the folder if nothing else is in it. It
  /// checks the places again before it replaces any file.
  void publish();

 private:
  class OnRoot;

  MPI_Comm comm_;
  std::unique_ptr<OnRoot> on_root_;
};

}  // namespace sumac
