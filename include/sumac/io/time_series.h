#pragma once

#include "sumac/io/output.h"

namespace sumac {

/// A PVD file that lists a VTU file for each output time, for ParaView to play. Each file appears
/// whole, and the list names only those that are there, so it is valid whenever the run ends.
class TimeSeries {
 public:
  /// "out/heat.pvd" lists "out/heat_0000.vtu", "out/heat_0001.vtu" and so on. Refuses a path that
  /// cannot be written. The first `write` replaces an older series of that name, and removes its
  /// other files. Collective.
  template <int dim>
  TimeSeries(std::string path, const Mesh<dim>& mesh, const VtuOptions& options = {})
      : path_(std::move(path)), options_(options), comm_(mesh.communicator()) {
    check_path();
  }

  /// Goes on with the series that an earlier run has left, as after loading a checkpoint. Keeps its
  /// files up to `time`, removes the later ones, and returns how many are left. Refuses a series
  /// that is missing, or lacks one of those files, and then changes nothing. Collective.
  std::size_t resume(double time);

  /// Adds a file as `write_vtu` writes it. Times must increase; the mesh may change. Collective.
  template <int dim>
  void write(double time, const Mesh<dim>& mesh, const std::vector<OutputField>& fields);

 private:
  void check_path() const;

  std::string path_;
  VtuOptions options_;
  MPI_Comm comm_;
  std::size_t n_files_ = 0;
  double last_time_ = 0;
  /// The XML of the files so far, on rank 0.
  std::string entries_;
};

}  // namespace sumac
