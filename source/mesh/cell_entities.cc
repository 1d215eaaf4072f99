// The entities of the roots are found by their corners. Refining a hypercube needs no search: each
// entity has a block of 3^d finer ones inside it, and a child looks its entities up in its parent's
// blocks. The children of a simplex name their vertices by the edges that they halve, and then find
// their entities as the roots do.

#include "cell_entities.h"

#include <numeric>
#include <utility>

#include "entity_table.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail {
namespace {

constexpr LocalIndex unnumbered = ~LocalIndex{0};

/// Where an entity of a child lies, in the block of one of its parent's entities.
struct Inheritance {
  std::uint8_t parent_entity;
  /// Both arrays are indexed by the orientation of the parent's entity.
  std::array<std::uint8_t, Orientation::count> place_in_block;
  std::array<Orientation, Orientation::count> orientation;
};

constexpr auto inheritances = [] {
  std::array<std::array<Inheritance, 27>, 8> table{};
  for (int child = 0; child < 8; ++child)
    for (int entity = 0; entity < 27; ++entity) {
      Inheritance& entry = table[child][entity];
      const auto center = center_in_parent(child, entity);
      entry.parent_entity = entity_at(center, 4);
      const EntityShape& outer = entity_shapes[entry.parent_entity];
      for (std::uint8_t bits = 0; bits < Orientation::count; ++bits) {
        entry.place_in_block[bits] =
            Orientation{bits}.shared_index(outer, {center[0] - 1, center[1] - 1, center[2] - 1}, 3);
        entry.orientation[bits] = Orientation{bits}.inherited(outer, entity_shapes[entity]);
      }
    }
  return table;
}();

/// Walks along the cells, and keeps the entities of the present one and of all its ancestors.
class EntityWalk {
 public:
  /// An entity of any level. `block` is the first record of the finer entities inside it.
  struct Record {
    LocalIndex block = unnumbered;
    LocalIndex number = unnumbered;
  };
  struct Handle {
    LocalIndex record;
    Orientation orientation;
  };
  using Handles = std::array<Handle, 27>;

  EntityWalk(int dim, const Trees& trees, std::size_t n_cells)
      : dim_(dim), trees_(trees), root_entities_(trees.size(), (1 << dim) - 1) {
    reserve_huge(records, n_cells * 3 << (dim - 1));
  }

  const Handles& move_to(const CellKey& key) {
    int level = first_new_level(dim_, present_, key);
    if (level == 0) enter_root(trees_[key.tree]);
    for (level = std::max(level, 1); level <= key.level; ++level)
      enter_child(level, key.child_number(dim_, level));
    present_ = &key;
    return by_level_[key.level];
  }

  std::vector<Record> records;

 private:
  LocalIndex add_records(int count) {
    for (int i = 0; i < count; ++i) records.emplace_back();
    return records.size() - count;
  }

  void enter_root(const Tree& tree) {
    for (int entity = 0, n = entities_per_cell(dim_); entity < n; ++entity) {
      if (entity == n / 2) {
        by_level_[0][entity] = {add_records(1), {}};
        continue;
      }
      const Corners corners = corners_of(tree.vertices.data(), entity_shapes[entity]);
      const std::uint32_t number = root_entities_.insert(sorted(corners));
      if (number == root_records_.size()) root_records_.push_back(add_records(1));
      by_level_[0][entity] = {root_records_[number], orientation_of(corners)};
    }
  }

  void enter_child(int level, int child) {
    for (int entity = 0, n = entities_per_cell(dim_); entity < n; ++entity) {
      const Inheritance& from = inheritances[child][entity];
      const Handle outer = by_level_[level - 1][from.parent_entity];
      const int outer_dim = entity_shapes[from.parent_entity].dim;
      if (records[outer.record].block == unnumbered) {
        const LocalIndex block = outer_dim == 0 ? outer.record : add_records(power(3, outer_dim));
        records[outer.record].block = block;
      }
      const int bits = outer.orientation.bits;
      by_level_[level][entity] = {records[outer.record].block + from.place_in_block[bits],
                                  from.orientation[bits]};
    }
  }

  int dim_;
  const Trees& trees_;
  EntityTable root_entities_;
  std::vector<LocalIndex> root_records_;
  const CellKey* present_ = nullptr;
  std::array<Handles, deepest_level(2) + 1> by_level_{};
};

void number_hypercubes(int dim, const std::vector<CellKey>& keys, const Trees& trees,
                       CellEntities& entities) {
  const std::vector<int> order = numbering_order(dim, 2);
  EntityWalk walk(dim, trees, keys.size());
  for (std::size_t cell = 0; cell < keys.size(); ++cell) {
    const auto& handles = walk.move_to(keys[cell]);
    for (const int entity : order) {
      LocalIndex& number = walk.records[handles[entity].record].number;
      if (number == unnumbered) {
        number = entities.dimensions.size();
        entities.dimensions.push_back(entity_shapes[entity].dim);
      }
      entities.numbers[entities.place(cell, entity)] = number;
      entities.orientations[entities.place(cell, entity)] = handles[entity].orientation;
    }
  }
}

/// Walks along simplices of one level, and numbers their vertices and those of their ancestors.
class VertexWalk {
 public:
  VertexWalk(int dim, const Trees& trees, std::size_t n_cells, int n_levels)
      : dim_(dim), trees_(trees), by_level_(n_levels + 1) {
    for (int level = 1; level <= n_levels; ++level)
      edges_.emplace_back(n_cells >> dim * (n_levels - level + 1), 1);
  }

  const AtVertices<std::uint32_t>& move_to(const CellKey& key) {
    int level = first_new_level(dim_, std::exchange(present_, &key), key);
    if (level == 0) std::copy_n(trees_[key.tree].vertices.begin(), 4, by_level_[level++].begin());
    for (; level <= key.level; ++level)
      by_level_[level] = refine_values(
          dim_, key.child_number(dim_, level), by_level_[level - 1],
          [&](std::uint32_t a, std::uint32_t b) {
            return edges_[level - 1].insert({std::min(a, b), std::max(a, b), no_vertex, no_vertex});
          });
    return by_level_[key.level];
  }

 private:
  int dim_;
  const Trees& trees_;
  /// For each level, the edges and vertices that are the vertices of the next.
  std::vector<EntityTable> edges_;
  const CellKey* present_ = nullptr;
  std::vector<AtVertices<std::uint32_t>> by_level_;
};

void number_simplices(int dim, const std::vector<CellKey>& keys, const Trees& trees,
                      CellEntities& entities) {
  if (keys.empty()) return;
  const ReferenceEntities reference{{CellFamily::simplex, dim}};
  VertexWalk walk(dim, trees, keys.size(), keys[0].level);
  EntityTable table(keys.size(), dim);
  std::vector<LocalIndex> numbers_in_table;
  const auto add_entity = [&](int dimension) {
    entities.dimensions.push_back(dimension);
    return LocalIndex(entities.dimensions.size() - 1);
  };
  for (std::size_t cell = 0; cell < keys.size(); ++cell) {
    const auto& vertices = walk.move_to(keys[cell]);
    Corners root_corners{};
    std::copy_n(trees[keys[cell].tree].vertices.begin(), 4, root_corners.begin());
    const auto positions =
        positions_in(dim, keys[cell], simplex_entities[reference.interior()], root_corners);
    for (int entity = 0; entity < reference.interior(); ++entity) {
      const std::uint32_t found = table.insert(sorted(reference.corners(vertices.data(), entity)));
      if (found == numbers_in_table.size())
        numbers_in_table.push_back(add_entity(reference.dimension(entity)));
      entities.numbers[entities.place(cell, entity)] = numbers_in_table[found];
      entities.orientations[entities.place(cell, entity)] =
          simplex_entities[entity].orientation(positions);
    }
    entities.numbers[entities.place(cell, reference.interior())] = add_entity(dim);
  }
}

}  // namespace

CellEntities::CellEntities(const ReferenceCell& cell, const std::vector<CellKey>& keys,
                           const Trees& trees)
    : per_cell(ReferenceEntities{cell}.size()) {
  reserve_huge(numbers, keys.size() * per_cell);
  reserve_huge(orientations, keys.size() * per_cell);
  numbers.resize(keys.size() * per_cell);
  orientations.resize(numbers.size());
  (cell.is_simplex() ? number_simplices : number_hypercubes)(cell.dim, keys, trees, *this);
}

std::vector<int> numbering_order(int dim, int degree) {
  constexpr int place_of_sides[] = {7, 0, 2, 1, 6, 5, 3, 4};
  const auto place = [&](int node) {
    int sides = 0;
    for (int d = 0; d < dim; ++d, node /= degree + 1)
      if (node % (degree + 1) == degree) sides |= 1 << d;
    return place_of_sides[sides];
  };
  std::vector<int> order(power(degree + 1, dim));
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return place(a) < place(b); });
  return order;
}

}  // namespace sumac::detail
