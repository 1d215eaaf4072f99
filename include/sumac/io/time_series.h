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
  TimeSeries(std::string path, const Mesh<dim>& mesh) : path_(std::move(path)) {
    check_path(mesh.communicator());
  }

  /// Adds a file as `write_vtu` writes it. Times must increase; the mesh may change. Collective.
  template <int dim>
  void write(double time, const Mesh<dim>& mesh, const std::vector<OutputField>& fields);

 private:
  void check_path(MPI_Comm comm) const;

  std::string path_;
  std::size_t n_files_ = 0;
  double last_time_ = 0;
  /// The XML of the files so far, on rank 0.
  std::string entries_;
};

}  // namespace sumac
