#pragma once

#include "entities.h"
#include "simplex_entities.h"
#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// The vertices, edges, faces and interior of a reference cell of either family.
struct ReferenceEntities {
  ReferenceCell cell;

  constexpr int size() const {
    return cell.is_simplex() ? (2 << cell.dim) - 1 : entities_per_cell(cell.dim);
  }
  constexpr int interior() const {
    return cell.is_simplex() ? size() - 1 : interior_entity(cell.dim);
  }
  constexpr int of_face(int face) const {
    return cell.is_simplex() ? interior() - (1 << face) : face_entity(cell.dim, face);
  }
  constexpr int dimension(int entity) const {
    return cell.is_simplex() ? simplex_entities[entity].dim : entity_shapes[entity].dim;
  }
  constexpr bool is_on_face(int entity, int face) const {
    return cell.is_simplex() ? ((entity + 1) >> face & 1) == 0 : lies_on_face(entity, face);
  }

  /// The vertex at an entity's origin for `k` = 0, and else that at the end of its axis `k` - 1.
  constexpr int frame_vertex(int entity, int k) const {
    if (cell.is_simplex()) return simplex_entities[entity].vertices[k];
    const EntityShape& shape = entity_shapes[entity];
    return shape.first_vertex | (k == 0 ? 0 : 1 << shape.axes[k - 1]);
  }

  /// Picks the corners of a vertex, edge or face from the numbers of a cell's vertices.
  Corners corners(const std::uint32_t* cell_vertices, int entity) const {
    if (!cell.is_simplex()) return corners_of(cell_vertices, entity_shapes[entity]);
    Corners result{no_vertex, no_vertex, no_vertex, no_vertex};
    for (int k = 0; k <= dimension(entity); ++k) result[k] = cell_vertices[frame_vertex(entity, k)];
    return result;
  }
};

/// The reference coordinates of a vertex.
inline Point<3> reference_vertex(const ReferenceCell& cell, int vertex) {
  Point<3> xi{};
  for (int d = 0; d < cell.dim; ++d) xi[d] = cell.is_simplex() ? vertex == 1 + d : vertex >> d & 1;
  return xi;
}

inline Point<3> reference_center(const ReferenceCell& cell) {
  if (!cell.is_simplex()) return {0.5, 0.5, 0.5};
  return cell.dim == 2 ? Point<3>{1.0 / 3, 1.0 / 3, 0} : Point<3>{0.25, 0.25, 0.25};
}

}  // namespace sumac::detail
