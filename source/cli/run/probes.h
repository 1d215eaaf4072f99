#pragma once

#include "mesh/point_search.h"
#include "problem/geometry.h"
#include "run/report.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::cli {

/// Points at which a field is read. All calls are collective.
class Probes {
 public:
  /// A point outside the mesh is moved to the nearest one inside.
  Probes(const std::vector<Numbers>& points, const detail::MeshArrays& mesh, MPI_Comm comm);

  /// Refuses a point that is farther out than a tenth of the nearest cell. Only a run's first mesh
  /// is asked, since refinement shrinks the cells, but not their gap to a curved wall.
  void refuse_distant() const;

  /// `u` is complete.
  NamedComponents read(const detail::SpaceArrays& space, const Vector<double>& u) const;

  /// For the user, on points that were moved onto the mesh.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Probe {
    Setting setting;
    detail::NearestPoint place;
  };

  std::vector<Probe> probes_;
  std::vector<std::string> notes_;
};

}  // namespace sumac::cli
