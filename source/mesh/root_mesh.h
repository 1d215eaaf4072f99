#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "coarse_mesh.h"
#include "groups.h"
#include "periodic_sides.h"
#include "roots.h"

namespace sumac::detail {

/// All that refinement leaves alone. Every rank has the whole of it.
struct RootMesh {
  RootMesh() = default;
  /// Orients the cells, after splitting them if it must, and labels cells and faces.
  explicit RootMesh(CoarseMesh mesh, std::vector<PeriodicPair> pairs = {});

  int geometry_degree() const { return source.quadratic_nodes.empty() ? 1 : 2; }
  /// The point with the reference coordinates `xi` in a root.
  Point<3> point(std::size_t root, const Point<3>& xi) const;
  int material(std::size_t root) const { return cell_labels[roots[root].source]; }
  /// The label of a root's face, which is zero if it is in no group.
  int boundary_label(std::size_t root, int face) const;
  /// Those of the faces in a group.
  std::set<int> boundary_labels(const std::string& group) const;

  CoarseMesh source;
  std::vector<PeriodicPair> periodic_pairs;
  std::vector<Root> roots;
  std::vector<Group> boundaries;
  std::vector<Group> materials;
  std::vector<int> cell_labels;  ///< For each cell of `source`.
  std::vector<int> face_labels;  ///< For each face of each cell of `source`.
  /// Only between roots that touch a periodic side.
  std::map<RootFace, Link> links;
  /// Those of `source`, and our own.
  std::vector<std::string> notes;

 private:
  bool orient_and_link();
  void drop_periodic_faces_from_groups();
};

}  // namespace sumac::detail
