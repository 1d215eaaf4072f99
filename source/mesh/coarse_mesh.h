#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sumac::detail {

/// A checked, conforming mesh of quadrilaterals or hexahedra, as plain arrays. The vertices of a
/// cell or face are in lexicographic order, and every corner Jacobian is positive: for a
/// curved cell, that of its quadratic map.
struct CoarseMesh {
  struct Group {
    int tag;
    std::string name;  ///< Empty if the file gives none.
    /// Ascending positions in `faces` (for a boundary) or in `cells` (for a material).
    std::vector<std::uint32_t> members;
  };

  int dim = 0;
  std::vector<double> vertices;      ///< [vertex][dim]; each belongs to a cell.
  std::vector<std::uint32_t> cells;  ///< [cell][2^dim]
  /// [cell][3^dim][dim] if any cell is curved, and else empty.
  std::vector<double> quadratic_nodes;
  /// [face][2^(dim - 1)]: the exterior faces that are in a group, each once.
  std::vector<std::uint32_t> faces;
  std::vector<Group> boundaries;  ///< By ascending tag. A face may be in several.
  std::vector<Group> materials;   ///< By ascending tag. A cell may be in several, or in none.
  /// What was done to the mesh that the user should hear of.
  std::vector<std::string> notes;
};

/// Parses the contents of a Gmsh file. Throws an InputError that names `file_name` and the line.
CoarseMesh parse_msh(const std::string& contents, const std::string& file_name);

}  // namespace sumac::detail
