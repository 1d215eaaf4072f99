#pragma once

// How far cells are from cubes and regular simplices. A point smoother is weak on cells that are
// far from them.

#include <cstdint>
#include <vector>

#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

struct Stretching {
  /// Collective. Looks at a sample of the cells if there are many.
  Stretching(const MeshArrays& mesh, MPI_Comm comm);

  /// Whether enough cells have edges of very different lengths to slow a point smoother down.
  bool has_stretched_cells = false;
  /// The typical ratio of the longest to the shortest edge in the stretched cells.
  double aspect = 0;
  /// How many cells have no, one and two `short_directions`.
  double n_cells[3] = {};
  /// Whether many cells are thin in some direction, which need not be that of an edge.
  bool has_flat_cells = false;
  bool has_very_flat_cells = false;
};

/// The bit of `short_directions` for the edge between vertices a < b of a simplex.
constexpr unsigned simplex_edge_bit(int a, int b) { return 1U << (b * (b - 1) / 2 + a); }

/// For each cell, a bit for each direction in which it is much shorter than in another. The
/// directions are a hypercube's reference directions, or a simplex's edges.
std::vector<std::uint8_t> short_directions(const MeshArrays& mesh);

}  // namespace sumac::detail
