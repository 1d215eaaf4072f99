#pragma once

#include "cell_entities.h"

namespace sumac::detail {

class RootedForest;

/// An entity as one cell of any rank sees it. The frame is one that its periodic images share.
struct EntityOfCell {
  CellKey key;
  int rank;
  LocalIndex cell;
  std::uint8_t entity;
  Orientation orientation;
};

/// What our entities have to do with other ranks, with coarser cells, and with periodic images.
///
/// All of that happens on faces that two of our cells do not share. The entities of those faces go
/// by their names to their `Keepers`, which tell each holder of the others.
struct Contacts {
  /// An entity that a lower rank has too, and therefore owns.
  struct Ghost {
    LocalIndex number;
    int owner;
    LocalIndex number_at_owner;
  };

  /// One of our entities, and another that it coincides with, or hangs on.
  struct Contact {
    LocalIndex cell;
    int entity;
    /// If so, `other` is the entity of the cell's parent around ours, as a coarser cell has it.
    bool hangs;
    /// Whether `other` is a periodic image of that entity, or of ours.
    bool is_periodic;
    /// How our cell, or its parent, sees `other`.
    Orientation orientation;
    EntityOfCell other;
  };

  /// Collective.
  Contacts(const RootedForest& forest, const CellEntities& entities);

  std::vector<Ghost> ghosts;
  /// The entities whose nodes follow those of another: all that hang, and of each set of periodic
  /// images all but one.
  std::vector<Contact> constraints;
  /// The faces behind which there is a coarser cell, one of another rank, or a periodic image.
  std::vector<Contact> faces;
};

}  // namespace sumac::detail
