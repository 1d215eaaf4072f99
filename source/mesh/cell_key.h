#pragma once

#include <array>
#include <cstdint>
#include <tuple>

namespace sumac::detail {

/// The deepest level that p4est can represent.
constexpr int deepest_level(int dim) { return dim == 2 ? 29 : 18; }

/// The place of a cell in the forest of refined coarse cells. Keys sort along the space-filling
/// curve, with a parent just before its children.
struct CellKey {
  static constexpr int path_bits = 60;

  /// The child that was taken at each level: `dim` bits for each, from the highest down.
  std::uint64_t path = 0;
  std::uint32_t tree = 0;
  std::int32_t level = 0;

  /// Which child the cell's ancestor on `at_level` is. In a hypercube, bit d is set for the upper
  /// half along d. See `child_vertex` for a simplex.
  int child_number(int dim, int at_level) const {
    return static_cast<int>(path >> (path_bits - dim * at_level)) & ((1 << dim) - 1);
  }
  CellKey child(int dim, std::uint64_t number) const {
    return {path | number << (path_bits - dim * (level + 1)), tree, level + 1};
  }
  CellKey parent(int dim) const {
    const int dropped = path_bits - dim * (level - 1);
    return {path >> dropped << dropped, tree, level - 1};
  }
  /// A hypercube's place among the 2^level cells along each direction of its tree.
  std::array<std::int64_t, 3> position(int dim) const {
    std::array<std::int64_t, 3> result{};
    for (int l = 1; l <= level; ++l)
      for (int d = 0; d < dim; ++d) result[d] = 2 * result[d] + (child_number(dim, l) >> d & 1);
    return result;
  }

  friend bool operator==(const CellKey& a, const CellKey& b) { return !(a < b) && !(b < a); }
  friend bool operator<(const CellKey& a, const CellKey& b) {
    return std::tie(a.tree, a.path, a.level) < std::tie(b.tree, b.path, b.level);
  }
};

/// The first level on which a cell's ancestor differs from that of the `previous` cell, which may
/// be null. A walk along the cells keeps what it knows of the ancestors above that level.
inline int first_new_level(int dim, const CellKey* previous, const CellKey& key) {
  if (!previous || previous->tree != key.tree) return 0;
  int level = 1;
  while (level <= previous->level &&
         key.child_number(dim, level) == previous->child_number(dim, level))
    ++level;
  return level;
}

}  // namespace sumac::detail
