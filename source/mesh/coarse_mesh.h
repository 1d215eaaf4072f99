#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sumac/base/detail/reference_cell.h"
#include "sumac/mesh/simplices.h"

namespace sumac::detail {

/// A checked, conforming mesh as plain arrays. The vertices of a cell are in the order of
/// reference_cell.h, and every corner Jacobian is positive: for a curved cell, that of its map.
struct CoarseMesh {
  struct Group {
    int tag;
    std::string name;  ///< Empty if the file gives none.
    /// Ascending positions in `faces` (for a boundary) or in `cells` (for a material).
    std::vector<std::uint32_t> members;
  };

  /// Points, curves or inner faces.
  struct NodeGroup {
    /// A vertex, edge, face or all of a cell, with a bit for each of the cell's vertices on it.
    struct Part {
      std::uint32_t cell;
      std::uint8_t vertices;
    };

    int tag;
    std::string name;
    std::vector<Part> parts;  ///< Not empty. They may repeat.
  };

  ReferenceCell cell() const { return {family, dim}; }

  int dim = 0;
  CellFamily family = CellFamily::hypercube;
  std::vector<double> vertices;      ///< [vertex][dim]; each belongs to a cell.
  std::vector<std::uint32_t> cells;  ///< [cell][cell().n_vertices()]
  /// More than one if any cell is curved.
  int geometry_degree = 1;
  /// Equally spaced nodes as [cell][cell().n_nodes(geometry_degree)][dim]. Empty at degree one.
  std::vector<double> curved_nodes;
  /// [face][cell().face().n_vertices()]: the exterior faces that are in a group, each once.
  std::vector<std::uint32_t> faces;
  std::vector<Group> boundaries;       ///< By ascending tag. A face may be in several.
  std::vector<Group> materials;        ///< By ascending tag. A cell may be in several, or in none.
  std::vector<NodeGroup> node_groups;  ///< A tag that repeats means its first group.
  /// What was done to the mesh that the user should hear of.
  std::vector<std::string> notes;
};

/// Parses the contents of a Gmsh file. Throws an InputError that names `file_name` and the line.
CoarseMesh parse_msh(const std::string& contents, const std::string& file_name,
                     Simplices simplices = Simplices::split);

/// Gives the contents of the file at a path, or throws an InputError.
using ReadFile = std::function<std::string(const std::string&)>;

/// Whether the contents start as those of an Abaqus file do.
bool is_inp(const std::string& contents);

/// Like `parse_msh`, for an Abaqus file, which may include others.
CoarseMesh parse_inp(const std::string& contents, const std::string& file_name,
                     const ReadFile& read_file, Simplices simplices = Simplices::split);

}  // namespace sumac::detail
