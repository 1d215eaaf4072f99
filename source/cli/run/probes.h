#pragma once

#include "problem/geometry.h"
#include "run/report.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::cli {

/// Points at which a field is read. All calls are collective.
class Probes {
 public:
  /// Refuses a point outside the mesh.
  Probes(const std::vector<Numbers>& points, const detail::MeshArrays& mesh, MPI_Comm comm);

  /// `u` is complete.
  NamedComponents read(const detail::SpaceArrays& space, const Vector<double>& u) const;

  /// For the user, on points that were moved onto the mesh.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Probe {
    std::string name;
    /// Set on one rank only.
    std::optional<std::size_t> cell;
    Point<3> xi;
  };

  std::vector<Probe> probes_;
  std::vector<std::string> notes_;
};

}  // namespace sumac::cli
