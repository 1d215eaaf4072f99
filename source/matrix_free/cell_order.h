#pragma once

#include <memory>
#include <vector>

#include "coloring.h"
#include "sumac/matrix_free/detail/phase.h"
#include "sumac/mesh/cell_class.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// The cells or faces of one color.
struct ColorMembers {
  Phase phase;
  CellClass cell_class;
  std::vector<LocalIndex> entities;
  /// Chunks of this many entities may run at once.
  std::size_t chunk_size;

  bool operator==(const ColorMembers& other) const {
    return phase == other.phase && cell_class == other.cell_class &&
           chunk_size == other.chunk_size && entities == other.entities;
  }
};

/// How a back end runs the entities of a color.
struct Concurrency {
  /// Zero on a GPU, where all entities run at once.
  int n_threads;
  /// The number of entities in a batch.
  std::size_t width;
  /// See `MatrixFreeOptions::use_coloring`.
  bool use_coloring;

  /// Whether the colors depend on the nodes of the entities, and on `width`.
  bool needs_coloring() const { return n_threads > 1 || use_coloring; }
};

/// The order in which all cells run.
struct CellOrder {
  /// The class of each cell of the mesh.
  std::shared_ptr<const std::vector<CellClass>> classes;
  std::vector<ColorMembers> colors;
};

/// Sorts the cells by phase and class. `is_interior` tells for each cell if it can run while ghost
/// values travel, and is empty if none should. The order suits all fields of `space`.
CellOrder order_cells(const SpaceArrays& space,
                      std::shared_ptr<const std::vector<CellClass>> classes,
                      const std::vector<std::uint8_t>& is_interior, const Concurrency& concurrency);

/// Splits some groups of faces into colors, given the nodes of all faces in each field.
std::vector<ColorMembers> order_faces(std::vector<ColorMembers> groups,
                                      const std::vector<NodesInSpace>& fields,
                                      const Concurrency& concurrency);

}  // namespace sumac::detail
