#pragma once

#include <vector>

#include "entities.h"

namespace sumac::detail {

struct RootMesh;

/// Picks one representative among all periodic images of each vertex, edge and face of the roots.
struct PeriodicEntities {
  struct Entry {
    Corners sorted_corners;
    /// For each of those corners, the matching corner of the representative.
    Corners images;
  };

  /// The representative's corners, in the order that corresponds to `corners`. An entity that is on
  /// no periodic side represents itself.
  Corners representative(const Corners& corners) const;

  /// The entities on periodic sides, by ascending corners.
  std::vector<Entry> entries;
};

PeriodicEntities find_periodic_entities(const RootMesh& mesh);

}  // namespace sumac::detail
