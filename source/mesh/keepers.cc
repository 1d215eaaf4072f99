#include "keepers.h"

#include <algorithm>

#include "hash.h"

namespace sumac::detail {

Keepers::Keepers(const Forest& forest, int n_ranks)
    : cell_(forest.cell()),
      min_level_(forest.min_level),
      n_ranks_(n_ranks),
      cells_per_rank_(forest.n_global_cells / n_ranks) {
  while (cells_per_rank_ >> cell_.dim * (box_bits_ + 1) > 0) ++box_bits_;
}

int Keepers::operator()(const EntityName& name) const {
  if (n_ranks_ == 1) return 0;
  const auto [level, coordinates] =
      cell_.is_simplex() ? place_in_simplex(name.center) : place_in_hypercube(name.center);
  if (level > box_bits_) {
    std::uint64_t box = hash_in(0, level);
    for (const std::uint64_t coordinate : coordinates) box = hash_in(box, coordinate >> box_bits_);
    return keeper_of({name.root_entity, box}, n_ranks_);
  }

  // The interior of a root is named by its tree. Vertices are numbered along the same curve, so the
  // lowest one tells roughly at which root any other entity lies.
  const std::uint64_t roots_per_vertex = !cell_.is_simplex() ? 1 : cell_.dim == 2 ? 2 : 6;
  const bool is_interior = name.root_entity.front() == no_vertex;
  const std::uint64_t root =
      is_interior ? name.root_entity.back() : name.root_entity.front() * roots_per_vertex;
  const auto roots_per_run = std::max<std::uint64_t>(cells_per_rank_ >> cell_.dim * level, 1);
  return static_cast<int>((root / roots_per_run + hash_in(0, level - min_level_)) % n_ranks_);
}

// This unpacks the center of `name_in_hypercube`, whose lowest set bit tells the level. A vertex
// belongs to the first level that has it.
Keepers::Place Keepers::place_in_hypercube(std::uint64_t center) const {
  const int n_bits = deepest_level(cell_.dim) + 1;
  const bool is_vertex = center % 2 == 1;
  Place place{min_level_, {}};
  std::uint64_t all_bits = 0;
  std::uint64_t packed = center / 2;
  for (std::uint64_t& coordinate : place.coordinates) {
    coordinate = packed % (std::uint64_t{1} << n_bits);
    all_bits |= coordinate;
    packed >>= n_bits;
  }
  const auto is_finer_than = [&](int level) {
    const int spacing_bits = n_bits - level - (is_vertex ? 0 : 1);
    return all_bits % (std::uint64_t{1} << spacing_bits) != 0;
  };
  while (is_finer_than(place.level)) ++place.level;
  for (std::uint64_t& coordinate : place.coordinates) coordinate >>= n_bits - place.level;
  return place;
}

// This unpacks the center of `name_in_simplex`. All simplices are on one level.
Keepers::Place Keepers::place_in_simplex(std::uint64_t center) const {
  const int n_bits = deepest_level(cell_.dim) + 2;
  const std::uint64_t n_vertices = center % 4 + 1;
  Place place{min_level_, {}};
  std::uint64_t packed = center / 4;
  for (std::uint64_t& coordinate : place.coordinates) {
    coordinate = packed % (std::uint64_t{1} << n_bits) / n_vertices;
    packed >>= n_bits;
  }
  return place;
}

}  // namespace sumac::detail
