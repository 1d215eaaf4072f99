#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "mesh/coarse_mesh.h"
#include "mesh/reader/jacobian_check.h"
#include "mesh/reader/parts.h"
#include "mesh/reader/subdivision.h"
#include "mesh/reader/topology.h"

namespace sumac::detail::reader {

/// Turns the elements of a file into cells of one family, and its groups into lists of those.
class Builder {
 public:
  /// Makes the cells, and refuses those that turn inside out or do not conform.
  Builder(const MeshFile& file, const Topology& topology, Simplices simplices);

  /// Groups come by ascending tag. Their members may repeat, and be in any order: positions in
  /// `Topology::cells`, or the codes of exterior faces.
  void add_material(int tag, const std::string& name, std::vector<Index> cells);
  void add_boundary(int tag, const std::string& name, const std::vector<Index>& faces);
  /// Whether this name, or tag as text, means one of the boundaries so far.
  bool has_boundary(const std::string& name) const;
  /// A tag may repeat, and then means the first group that has it.
  void add_node_group(int tag, const std::string& name, const std::vector<Part>& parts);
  void note(std::string text) { mesh_.notes.push_back(std::move(text)); }

  CoarseMesh mesh() && { return std::move(mesh_); }

 private:
  Index n_cells() const { return mesh_.cells.size() / mesh_.cell().n_vertices(); }
  Index n_faces() const { return mesh_.faces.size() / mesh_.cell().face().n_vertices(); }

  [[noreturn]] void refuse_to_keep() const;
  void refuse_mixed_orders() const;
  const std::vector<Child>& children(const Topology::Cell& cell);
  void append(const Point<3>& point, std::vector<double>& coordinates) const;
  Index& vertex_at(const Element& element, Mask part);
  void add_cells();
  void add_corners(const Element& element, const Child& child);
  void add_nodes(const Element& element, const Child& child, const JacobianCheck& check);
  Index add_face(Topology::Face face);

  const MeshFile& file_;
  const Topology& topology_;
  bool split_ = false;
  bool only_simplices_ = true;
  CoarseMesh mesh_;

  std::map<std::pair<int, bool>, std::vector<Child>> children_;  ///< By type and inversion.
  std::vector<Index> first_cell_;  ///< For each cell of the file, its first child in `mesh_`.
  std::vector<Index> vertex_of_node_;
  KeyTable shared_parts_;
  std::vector<Index> vertex_of_part_;
  /// The vertex at the center of each part of the element at hand, by the part's mask.
  std::array<Index, 64> vertex_in_element_{};
  std::vector<Point<3>> points_;
  /// Where each exterior face that is in a group begins and ends in `mesh_.faces`, by its code.
  std::map<Index, std::pair<Index, Index>> face_ranges_;
};

}  // namespace sumac::detail::reader
