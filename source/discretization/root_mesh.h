#pragma once

#include <array>
#include <string>
#include <vector>

#include "coarse_mesh.h"
#include "groups.h"
#include "roots.h"

namespace sumac::detail {

/// The shape of a box whose cells are in lexicographic order.
struct BoxLayout {
  std::array<int, 3> n_cells{1, 1, 1};
  std::array<bool, 3> periodic{};
};

/// All that refinement leaves alone. Every rank has the whole of it.
struct RootMesh {
  RootMesh() = default;
  /// Orients the cells, after splitting them if it must, and labels cells and faces.
  explicit RootMesh(CoarseMesh mesh, const BoxLayout& box = {});

  int geometry_degree() const { return source.quadratic_nodes.empty() ? 1 : 2; }
  /// The point with the reference coordinates `xi` in a root.
  Point<3> point(std::size_t root, const Point<3>& xi) const;
  int material(std::size_t root) const { return cell_labels[roots[root].source]; }
  /// The label of a root's face that lies on the boundary.
  int boundary_label(std::size_t root, int face) const;

  CoarseMesh source;
  BoxLayout box;
  std::vector<Root> roots;
  std::vector<Group> boundaries;
  std::vector<Group> materials;
  std::vector<int> cell_labels;  ///< For each cell of `source`.
  std::vector<int> face_labels;  ///< For each face of each cell of `source`.
};

}  // namespace sumac::detail
