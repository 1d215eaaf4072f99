#pragma once

#include "entity_names.h"
#include "forest.h"

namespace sumac::detail {

/// Picks the rank that collects what all ranks know of an entity, from its name alone.
///
/// All entities in a patch of about a rank's number of cells have the same keeper. So a rank deals
/// with few keepers, however many ranks there are. A patch is a box in a root or, where roots have
/// fewer cells than ranks do, a run of roots along the space-filling curve. Each level has patches
/// of its own, so that local refinement does not crowd one keeper.
class Keepers {
 public:
  Keepers(const Forest& forest, int n_ranks);

  int operator()(const EntityName& name) const;

 private:
  /// Where an entity lies in its root's entity, in cells of `level`.
  struct Place {
    int level;
    std::array<std::uint64_t, 3> coordinates;
  };

  Place place_in_hypercube(std::uint64_t center) const;
  Place place_in_simplex(std::uint64_t center) const;

  ReferenceCell cell_;
  int min_level_;
  std::uint64_t n_ranks_;
  std::uint64_t cells_per_rank_;
  /// A box is 2^box_bits_ cells wide.
  int box_bits_ = 0;
};

}  // namespace sumac::detail
