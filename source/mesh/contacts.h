#pragma once

#include "cell_entities.h"

namespace sumac::detail {

class RootedForest;

/// An entity as one cell of any rank sees it. The orientation refers to a frame that all periodic
/// images of the entity share.
struct EntityOfCell {
  CellKey key;
  int rank;
  LocalIndex cell;
  std::uint8_t entity;
  Orientation orientation;
};

/// Which of our entities are shared with other ranks, hang on coarser cells, or have periodic
/// images.
///
/// All such entities lie on faces that only one of our cells has. Each rank sends their names to
/// the `Keepers`, which reply with the other ranks' entities of the same name.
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
    /// If our entity hangs, `other` is the edge or face of the cell's parent that it lies in, as a
    /// coarser cell has it.
    bool hangs;
    /// Whether `other` is a periodic image of that entity, or of ours.
    bool is_periodic;
    /// The orientation of `other` in our cell, or in its parent if our entity hangs.
    Orientation orientation;
    EntityOfCell other;
  };

  /// Collective.
  Contacts(const RootedForest& forest, const CellEntities& entities);

  std::vector<Ghost> ghosts;
  /// The entities whose nodes are constrained to those of another: all that hang, and of each set
  /// of periodic images all but one.
  std::vector<Contact> constraints;
  /// The faces behind which there is a coarser cell, one of another rank, or a periodic image.
  std::vector<Contact> faces;
};

}  // namespace sumac::detail
