#pragma once

// The entities of a cell are its vertices, edges, faces and interior. A hypercube's 3^dim entities
// are numbered like the nodes of a quadratic element: digit d of the number, in base 3, is 0 or 2
// if the entity lies on the lower or upper side along direction d, and 1 if it spans that
// direction.

#include <algorithm>
#include <array>
#include <cstdint>

#include "sumac/base/detail/polynomials.h"

namespace sumac::detail {

struct EntityShape {
  /// The number of directions that the entity spans, and those directions in ascending order.
  int dim = 0;
  std::array<int, 3> axes{};
  std::array<int, 3> digits{};
  /// The cell's vertex at the entity's lower end.
  int first_vertex = 0;
};

inline constexpr auto entity_shapes = [] {
  std::array<EntityShape, 27> shapes{};
  for (int entity = 0; entity < 27; ++entity)
    for (int d = 0; d < 3; ++d) {
      EntityShape& shape = shapes[entity];
      shape.digits[d] = entity / power(3, d) % 3;
      if (shape.digits[d] == 1) shape.axes[shape.dim++] = d;
      if (shape.digits[d] == 2) shape.first_vertex |= 1 << d;
    }
  return shapes;
}();

constexpr int entities_per_cell(int dim) { return power(3, dim); }
constexpr int interior_entity(int dim) { return entities_per_cell(dim) / 2; }
constexpr int face_entity(int dim, int face) {
  return interior_entity(dim) + (2 * (face % 2) - 1) * power(3, face / 2);
}
constexpr bool lies_on_face(int entity, int face) {
  return entity_shapes[entity].digits[face / 2] == 2 * (face % 2);
}

/// The entity that holds the point `position`, whose coordinates run from 0 to `last`.
template <class T>
constexpr int entity_at(const std::array<T, 3>& position, T last) {
  int entity = 0;
  for (int d = 2; d >= 0; --d)
    entity = 3 * entity + (position[d] == 0 ? 0 : position[d] == last ? 2 : 1);
  return entity;
}

/// The center of a child's entity in its parent, in quarters of the parent's edges.
constexpr std::array<int, 3> center_in_parent(int child, int entity) {
  std::array<int, 3> center = entity_shapes[entity].digits;
  for (int d = 0; d < 3; ++d) center[d] += 2 * (child >> d & 1);
  return center;
}

/// All cells around an edge or face agree on one frame for it. This says how one cell's axes turn
/// into that frame: bits 0 and 1 reverse its first and second axis, and bit 2 then swaps them.
/// simplex_entities.h tells what the bits mean in a simplex.
struct Orientation {
  static constexpr int count = 8;

  std::uint8_t bits = 0;

  /// Takes the cell's coordinates along the entity, from 0 to `last`, to the shared frame.
  template <class T>
  constexpr std::array<T, 2> to_shared(T a, T b, T last) const {
    if ((bits & 1) != 0) a = last - a;
    if ((bits & 2) != 0) b = last - b;
    return (bits & 4) != 0 ? std::array{b, a} : std::array{a, b};
  }

  template <class T>
  constexpr std::array<T, 2> from_shared(const std::array<T, 2>& shared, T last) const {
    const int first = bits >> 2;
    return Orientation{std::uint8_t(bits & 3)}.to_shared(shared[first], shared[1 - first], last);
  }

  /// The lexicographic number in the shared frame of a point in a grid with `n` to a side.
  constexpr int shared_index(const EntityShape& shape, const std::array<int, 3>& place,
                             int n) const {
    std::array<int, 3> along{};
    for (int k = 0; k < shape.dim; ++k) along[k] = place[shape.axes[k]];
    const auto shared = to_shared(along[0], along[1], n - 1);
    return shared[0] + n * (shared[1] + n * along[2]);
  }

  /// The orientation of an entity that refinement has made inside this one.
  constexpr Orientation inherited(const EntityShape& outer, const EntityShape& inner) const {
    if (inner.dim == outer.dim) return *this;
    if (inner.dim != 1) return {};
    return {std::uint8_t(bits >> (inner.axes[0] == outer.axes[0] ? 0 : 1) & 1)};
  }
};

/// The vertex numbers of a vertex, edge or face, padded with `no_vertex`.
using Corners = std::array<std::uint32_t, 4>;
inline constexpr std::uint32_t no_vertex = ~std::uint32_t{0};

/// The vertex numbers of a hypercube's entity, in the cell's lexicographic order.
inline Corners corners_of(const std::uint32_t* cell_vertices, const EntityShape& shape) {
  Corners corners{no_vertex, no_vertex, no_vertex, no_vertex};
  for (int i = 0; i < 1 << shape.dim; ++i)
    corners[i] =
        cell_vertices[shape.first_vertex | (i & 1) << shape.axes[0] | (i >> 1) << shape.axes[1]];
  return corners;
}

/// Sorted corners name an entity in the same way for all cells around it. This is a sorting
/// network, which has no branches to mispredict.
inline Corners sorted(Corners corners) {
  const auto order = [&](int i, int j) {
    const std::uint32_t lower = std::min(corners[i], corners[j]);
    corners[j] ^= corners[i] ^ lower;
    corners[i] = lower;
  };
  order(0, 1), order(2, 3), order(0, 2), order(1, 3), order(1, 2);
  return corners;
}

/// The shared frame starts at the lowest vertex, and its first axis leads to the lower neighbor.
inline Orientation orientation_of(const Corners& corners) {
  const int lowest = std::min_element(corners.begin(), corners.end()) - corners.begin();
  return {std::uint8_t(lowest | (corners[lowest ^ 1] > corners[lowest ^ 2]) << 2)};
}

}  // namespace sumac::detail
