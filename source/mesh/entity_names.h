#pragma once

#include <tuple>

#include "cell_key.h"
#include "hash.h"
#include "periodic_entities.h"
#include "reference_entities.h"
#include "trees.h"

namespace sumac::detail {

/// A name for an entity of any level, on which all cells and ranks agree without communication.
struct EntityName {
  /// The sorted corners of the root's entity that it lies in.
  Corners root_entity;
  /// Its center in the shared frame of that entity, and bits that tell a vertex from an edge or
  /// face with the same center.
  std::uint64_t center;

  friend bool operator<(const EntityName& a, const EntityName& b) {
    return std::tie(a.center, a.root_entity) < std::tie(b.center, b.root_entity);
  }
  friend bool operator==(const EntityName& a, const EntityName& b) { return !(a < b) && !(b < a); }
};

/// Hashes a name to a rank. `Keepers` calls this with one name for a whole patch of entities.
inline int keeper_of(const EntityName& name, std::size_t n_ranks) {
  std::uint64_t hash = hash_in(0, name.center);
  for (const std::uint32_t corner : name.root_entity) hash = hash_in(hash, corner);
  return static_cast<int>(hash % n_ranks);
}

struct NamedEntity {
  EntityName name;
  Orientation orientation;
};

inline NamedEntity name_in_hypercube(int dim, const Trees& trees, const CellKey& key, int entity,
                                     const PeriodicEntities& periodic) {
  const EntityShape& shape = entity_shapes[entity];
  const int n_bits = deepest_level(dim) + 1;
  const std::int64_t last = std::int64_t{1} << n_bits;
  auto center = key.position(dim);
  for (int d = 0; d < dim; ++d)
    center[d] = (2 * center[d] + shape.digits[d]) << (deepest_level(dim) - key.level);

  const EntityShape& outer = entity_shapes[entity_at(center, last)];
  Corners root_entity{no_vertex, no_vertex, no_vertex, key.tree};
  Orientation orientation;
  if (outer.dim < dim) {
    const Corners corners =
        periodic.representative(corners_of(trees[key.tree].vertices.data(), outer));
    root_entity = sorted(corners);
    orientation = orientation_of(corners);
  }
  std::array<std::int64_t, 3> along{};
  for (int k = 0; k < outer.dim; ++k) along[k] = center[outer.axes[k]];
  const auto [u, v] = orientation.to_shared(along[0], along[1], last);
  const std::uint64_t packed = u + last * (v + last * along[2]);
  return {{root_entity, 2 * packed + (shape.dim == 0)}, orientation.inherited(outer, shape)};
}

inline NamedEntity name_in_simplex(int dim, const Trees& trees, const CellKey& key, int entity,
                                   const PeriodicEntities& periodic) {
  const int outer = enclosing_root_entity(dim, key, entity);
  const ReferenceEntities reference{{CellFamily::simplex, dim}};
  Corners corners = reference.corners(trees[key.tree].vertices.data(), outer);
  Corners root_entity{no_vertex, no_vertex, no_vertex, key.tree};
  if (outer != reference.interior()) {
    corners = periodic.representative(corners);
    root_entity = sorted(corners);
  }
  const auto positions = positions_in(dim, key, simplex_entities[outer], corners);
  const SimplexEntity& shape = simplex_entities[entity];
  std::uint64_t sum = 0;
  for (int k = 0; k <= shape.dim; ++k) sum += positions[shape.vertices[k]];
  return {{root_entity, 4 * sum + shape.dim}, shape.orientation(positions)};
}

/// Names a vertex, edge or face of a cell. All periodic images that `periodic` knows of get the
/// same name.
inline NamedEntity name_entity(const ReferenceCell& cell, const Trees& trees, const CellKey& key,
                               int entity, const PeriodicEntities& periodic) {
  return cell.is_simplex() ? name_in_simplex(cell.dim, trees, key, entity, periodic)
                           : name_in_hypercube(cell.dim, trees, key, entity, periodic);
}

}  // namespace sumac::detail
