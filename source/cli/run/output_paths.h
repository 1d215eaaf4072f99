#pragma once

#include <filesystem>

#include "problem/problem.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

/// The files that a problem asks for. A path is empty if there is no such file.
struct OutputPaths {
  /// Collective. Refuses a file or a frame that cannot be written, or that would replace an input,
  /// another output or the profile.
  OutputPaths(const Problem& problem, MPI_Comm comm);

  bool has_series() const { return picture.extension() == ".pvd"; }

  /// A VTU or a PVD file.
  std::filesystem::path picture;
  std::filesystem::path report;
};

}  // namespace sumac::cli
