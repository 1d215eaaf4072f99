#pragma once

#include <array>
#include <cstdint>

#include "reference_entities.h"

namespace sumac::detail {

/// Some of a cell's entities, with a bit for each number in `ReferenceEntities`.
using EntitySet = std::uint32_t;
/// Some of a cell's vertices, with a bit for each.
using VertexSet = std::uint8_t;

/// How the entities of a reference cell lie in each other, and in those of its parent.
class EntitySets : public ReferenceEntities {
 public:
  explicit EntitySets(const ReferenceCell& reference);

  /// The reference coordinates of an entity's center.
  Point<3> center(int entity) const;
  /// The vertices of the entity that has the point `xi` inside.
  VertexSet vertices_around(const Point<3>& xi) const;
  /// The entities that have no other vertices than these.
  EntitySet spanned_by(VertexSet vertices) const;
  /// These entities, and all that lie on their boundaries.
  EntitySet closure(EntitySet entities) const;

  /// The pieces that a child has of its parent's `entities`. A piece of an edge is an edge, and so
  /// on.
  EntitySet in_child(int child, EntitySet entities) const;
  /// The parent's entities that contain a child's `entities`.
  EntitySet in_parent(int child, EntitySet entities) const;

 private:
  /// A set for each entity.
  using Relation = std::array<EntitySet, 27>;

  static EntitySet image(const Relation& relation, EntitySet entities);

  std::array<VertexSet, 27> vertices_{};
  Relation closures_{};
  std::array<Relation, 8> pieces_{};     ///< By child.
  std::array<Relation, 8> enclosing_{};  ///< By child.
};

}  // namespace sumac::detail
