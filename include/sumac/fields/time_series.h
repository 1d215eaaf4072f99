#pragma once

#include "sumac/fields/output.h"

namespace sumac {

/// A PVD file that lists a VTU file for each output time, for ParaView to play. Each file appears
/// whole, and the list names only those that are there, so it is valid whenever the run ends.
class TimeSeries {
 public:
  /// "out/heat.pvd" lists "out/heat_0000.vtu", "out/heat_0001.vtu" and so on. Refuses a path that
  /// cannot be written, and leaves older files alone until the first `write`. Collective.
  explicit TimeSeries(std::string path, MPI_Comm comm = MPI_COMM_WORLD);

  /// Adds a file as `write_vtu` writes it. Times must increase. Collective.
  template <int dim>
  void write(double time, const Mesh<dim>& mesh, const std::vector<OutputField>& fields);

 private:
  std::string path_;
  MPI_Comm comm_;
  std::size_t n_files_ = 0;
  double last_time_ = 0;
  /// The XML of the files so far.
  std::string entries_;
};

}  // namespace sumac
