#include "entity_nodes.h"

#include "tensor_grid.h"

namespace sumac::detail {
namespace {

int simplex_entity_at(const LatticePoint& point) {
  int set = 0;
  for (int v = 0; v < 4; ++v) set |= (point[v] > 0) << v;
  return set - 1;
}

/// The nodes inside a simplex are all those of a smaller one.
int offset_in_simplex(const LatticePoint& point, Orientation orientation) {
  const SimplexEntity& entity = simplex_entities[simplex_entity_at(point)];
  LatticePoint inner;
  for (int k = 0; k <= entity.dim; ++k)
    inner[entity.shared_place(orientation, k)] = point[entity.vertices[k]] - 1;
  return simplex_node(entity.dim, inner);
}

}  // namespace

EntityNodes::EntityNodes(const ReferenceCell& cell, int degree) : entities_(cell.n_nodes(degree)) {
  offsets_.resize(Orientation::count * entities_.size());
  for (int node = 0; node < size(); ++node) {
    const auto [i, j, k] = grid_place(node, degree + 1);
    const LatticePoint point =
        cell.is_simplex() ? lattice_point(cell.dim, degree, node) : LatticePoint{};
    const int entity = entities_[node] =
        cell.is_simplex() ? simplex_entity_at(point) : entity_at({i, j, k}, degree);
    for (std::uint8_t bits = 0; bits < Orientation::count; ++bits)
      offsets_[bits * size() + node] =
          cell.is_simplex() ? offset_in_simplex(point, {bits})
                            : Orientation{bits}.shared_index(entity_shapes[entity],
                                                             {i - 1, j - 1, k - 1}, degree - 1);
    int& count = counts_[ReferenceEntities{cell}.dimension(entity)];
    count = std::max(count, offset(node, {}) + 1);
  }
}

}  // namespace sumac::detail
