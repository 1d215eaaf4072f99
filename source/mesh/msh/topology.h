#pragma once

#include <array>
#include <vector>

#include "mesh/msh/key_table.h"
#include "mesh/msh/msh_file.h"

namespace sumac::detail::msh {

/// The elements of the highest dimension, each once, and the faces that join them. Building it
/// refuses a mesh that is not flat in 2D, and cells that are degenerate or overlap.
class Topology {
 public:
  struct Cell {
    const Element* element;
    bool inverted;
  };

  /// The cells on the two sides of a face, and which of their faces it is.
  struct Face {
    std::array<Index, 2> cells{none, none};
    std::array<std::uint8_t, 2> numbers{};

    bool is_exterior() const { return cells[0] == none || cells[1] == none; }
    int inner_side() const { return cells[0] == none ? 1 : 0; }
  };

  explicit Topology(const MshFile& file);

  int dim = 0;
  std::vector<Cell> cells;
  /// For each element of the file, the cell that it is, or `none`.
  std::vector<Index> cell_of_element;
  std::vector<Face> faces;
  KeyTable face_keys;
  /// A box around the cells.
  Point<3> lower{}, upper{};

 private:
  void find_bounds(const MshFile& file);
  void add_faces(const MshFile& file, Index cell);
};

/// Refuses cells that touch without sharing whole faces. Returns notes on what may be intended.
std::vector<std::string> check_conformity(const MshFile& file, const Topology& topology);

}  // namespace sumac::detail::msh
