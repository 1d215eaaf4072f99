#include "entity_sets.h"

namespace sumac::detail {

EntitySets::EntitySets(const ReferenceCell& reference) : ReferenceEntities{reference} {
  for (int entity = 0; entity < size(); ++entity) {
    const auto& digits = entity_shapes[entity].digits;
    vertices_[entity] = cell.is_simplex()
                            ? VertexSet(entity + 1)
                            : vertices_around({digits[0] / 2.0, digits[1] / 2.0, digits[2] / 2.0});
  }
  for (int entity = 0; entity < size(); ++entity) {
    closures_[entity] = spanned_by(vertices_[entity]);
    for (int child = 0; child < 1 << cell.dim; ++child) {
      const int outer = cell.is_simplex() ? enclosing_root_entity(
                                                cell.dim, CellKey().child(cell.dim, child), entity)
                                          : entity_at(center_in_parent(child, entity), 4);
      enclosing_[child][entity] = 1U << outer;
      if (dimension(outer) == dimension(entity)) pieces_[child][outer] |= 1U << entity;
    }
  }
}

Point<3> EntitySets::center(int entity) const {
  Point<3> sum{};
  double count = 0;
  for (int v = 0; v < cell.n_vertices(); ++v)
    if ((vertices_[entity] >> v & 1) != 0) {
      sum += reference_vertex(cell, v);
      ++count;
    }
  return sum / count;
}

// These are the vertices whose linear shape functions do not vanish at the point.
VertexSet EntitySets::vertices_around(const Point<3>& xi) const {
  VertexSet vertices = 0;
  for (int v = 0; v < cell.n_vertices(); ++v) {
    double shape = 1;
    if (cell.is_simplex())
      shape = v == 0 ? 1 - xi[0] - xi[1] - xi[2] : xi[v - 1];
    else
      for (int d = 0; d < cell.dim; ++d) shape *= (v >> d & 1) != 0 ? xi[d] : 1 - xi[d];
    if (shape > 0) vertices |= 1 << v;
  }
  return vertices;
}

EntitySet EntitySets::spanned_by(VertexSet vertices) const {
  EntitySet entities = 0;
  for (int entity = 0; entity < size(); ++entity)
    if ((vertices_[entity] & ~vertices) == 0) entities |= 1U << entity;
  return entities;
}

EntitySet EntitySets::closure(EntitySet entities) const { return image(closures_, entities); }

EntitySet EntitySets::in_child(int child, EntitySet entities) const {
  return image(pieces_[child], entities);
}

EntitySet EntitySets::in_parent(int child, EntitySet entities) const {
  return image(enclosing_[child], entities);
}

EntitySet EntitySets::image(const Relation& relation, EntitySet entities) {
  EntitySet result = 0;
  for (int entity = 0; entities != 0; ++entity, entities >>= 1)
    if ((entities & 1) != 0) result |= relation[entity];
  return result;
}

}  // namespace sumac::detail
