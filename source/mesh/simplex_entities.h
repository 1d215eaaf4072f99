#pragma once

// The entities of a simplex are the nonempty sets of its vertices. Bit v of a set stands for vertex
// v, and an entity's number is its set less one.
//
// All cells around an edge or face agree on an order of its vertices. Bit i + j - 1 of a cell's
// `Orientation` is set if that order reverses the entity's vertices i < j, as the cell counts them.

#include <functional>

#include "cell_key.h"
#include "entities.h"

namespace sumac::detail {

/// A value for each vertex of a simplex. A triangle ignores the last.
template <class T>
using AtVertices = std::array<T, 4>;

struct SimplexEntity {
  int dim = -1;
  /// The first `dim` + 1 entries are the entity's vertices, in ascending order.
  AtVertices<int> vertices{};

  /// The orientation for an order in which the cell's vertices have ascending `places`.
  template <class T>
  constexpr Orientation orientation(const AtVertices<T>& places) const {
    int bits = 0;
    for (int j = 1; j <= std::min(dim, 2); ++j)
      for (int i = 0; i < j; ++i)
        if (places[vertices[i]] > places[vertices[j]]) bits |= 1 << (i + j - 1);
    return {std::uint8_t(bits)};
  }

  /// The place of the entity's vertex `k` in the shared order.
  constexpr int shared_place(Orientation orientation, int k) const {
    int place = k;
    for (int other = 0; other <= dim && dim < 3; ++other)
      if (other != k && (orientation.bits >> (k + other - 1) & 1) != 0) place += other < k ? -1 : 1;
    return place;
  }
};

inline constexpr auto simplex_entities = [] {
  std::array<SimplexEntity, 15> entities{};
  for (int number = 0; number < 15; ++number)
    for (int v = 0; v < 4; ++v)
      if (((number + 1) >> v & 1) != 0) entities[number].vertices[++entities[number].dim] = v;
  return entities;
}();

/// For each vertex of a child, the ends of the parent's edge that it halves, or twice the vertex
/// that it keeps.
const AtVertices<std::array<int, 2>>& edges_of_child(int dim, int child);

/// Gives each vertex of a child `combine(a, b)` of the values at the ends of its edge.
template <class T, class Combine>
AtVertices<T> refine_values(int dim, int child, const AtVertices<T>& values, Combine combine) {
  const auto& edges = edges_of_child(dim, child);
  AtVertices<T> result{};
  for (int v = 0; v <= dim; ++v) result[v] = combine(values[edges[v][0]], values[edges[v][1]]);
  return result;
}

/// Refines the values at a root's vertices level by level, down to the cell with `key`.
template <class T, class Combine>
AtVertices<T> refine_values(int dim, const CellKey& key, AtVertices<T> values, Combine combine) {
  for (int level = 1; level <= key.level; ++level)
    values = refine_values(dim, key.child_number(dim, level), values, combine);
  return values;
}

/// The entity of the root in which an entity of a cell lies.
int enclosing_root_entity(int dim, const CellKey& key, int entity);

/// The positions of those vertices of a cell that lie in an entity of its root, whose vertices have
/// the distinct numbers `corners`. A position packs the barycentric coordinates, in the order of
/// those numbers, as the digits of one integer. So all cells around the entity agree on it, and the
/// sum of three positions has no carries.
AtVertices<std::uint64_t> positions_in(int dim, const CellKey& key, const SimplexEntity& outer,
                                       const Corners& corners);

}  // namespace sumac::detail
