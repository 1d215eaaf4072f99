#pragma once

#include "problem/geometry.h"
#include "run/report.h"

namespace sumac::cli {

/// Points at which a field is read. All calls are collective.
class Probes {
 public:
  /// Refuses a point outside the mesh.
  Probes(const std::vector<Numbers>& points, const detail::MeshArrays& mesh, MPI_Comm comm);

  NamedComponents read(const detail::SpaceArrays& space,
                       const std::vector<double>& local_values) const;

 private:
  struct Probe {
    std::string name;
    /// Set on one rank only.
    std::optional<std::size_t> cell;
    Point<3> xi;
  };

  std::vector<Probe> probes_;
};

}  // namespace sumac::cli
