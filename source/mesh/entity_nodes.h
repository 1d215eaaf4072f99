#pragma once

#include <vector>

#include "reference_entities.h"

namespace sumac::detail {

/// Which nodes of an element lie inside which entity. The nodes of one entity are numbered
/// lexicographically in the frame that all cells around it share.
class EntityNodes {
 public:
  EntityNodes(const ReferenceCell& cell, int degree);

  int size() const { return static_cast<int>(entities_.size()); }
  /// The number of nodes inside an entity of this dimension.
  int count(int dimension) const { return counts_[dimension]; }
  int entity_of(int node) const { return entities_[node]; }
  /// The place of a node among those of its entity.
  int offset(int node, Orientation orientation) const {
    return offsets_[orientation.bits * size() + node];
  }

 private:
  std::array<int, 4> counts_{};
  std::vector<int> entities_;
  std::vector<int> offsets_;  ///< As [orientation][node].
};

}  // namespace sumac::detail
