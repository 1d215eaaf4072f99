#pragma once

// How far cells are from cubes. A point smoother is weak on those that are far.

#include <cstdint>
#include <vector>

#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

struct Stretching {
  /// Collective. Looks at a sample of the cells if there are many.
  Stretching(const MeshArrays& mesh, MPI_Comm comm);

  /// Whether enough cells have edges of very different lengths to slow a point smoother down.
  bool has_stretched_cells = false;
  /// The ratio of the longest to the shortest edge that is typical of those.
  double aspect = 0;
  /// How many cells have no, one and two `short_directions`.
  double n_cells[3] = {};
  /// Whether many cells are thin in some direction, which need not be that of an edge.
  bool has_flat_cells = false;
  bool has_very_flat_cells = false;
};

/// For each cell, a bit for each reference direction in which it is much shorter than in another.
std::vector<std::uint8_t> short_directions(const MeshArrays& mesh);

}  // namespace sumac::detail
