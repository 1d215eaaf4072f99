#pragma once

#include <map>
#include <set>

#include "coarse_mesh.h"
#include "group_members.h"
#include "groups.h"
#include "periodic_sides.h"
#include "root_arrangement.h"

namespace sumac::detail {

/// The label of a face that is no boundary.
inline constexpr int inner_label = -1;

/// All roots of a mesh, with their groups and periodic links. Refinement never changes it, and only
/// rank 0 has it.
struct RootMesh {
  /// Orders and orients the cells, after splitting them if it must, and labels cells and faces.
  /// With an `arrangement` that fits the mesh, it repeats those choices.
  explicit RootMesh(CoarseMesh mesh, std::vector<PeriodicPair> pairs = {},
                    const RootArrangement* arrangement = nullptr);

  RootArrangement arrangement() const { return arrangement_of(source.dim, roots); }

  ReferenceCell cell() const { return source.cell(); }
  int geometry_degree() const { return source.geometry_degree; }
  /// Appends the equally spaced nodes of a root's map, as [node][dim].
  void append_nodes(std::size_t root, std::vector<double>& coordinates) const;
  /// The point with the reference coordinates `xi` in a root.
  Point<3> point(std::size_t root, const Point<3>& xi) const;
  Point<3> vertex(std::size_t root, int v) const;

  int material(std::size_t root) const { return cell_labels[roots[root].source]; }
  std::uint32_t part(std::size_t root) const { return cell_parts[roots[root].source]; }
  /// The label of a root's face: zero on a boundary without a group, and `inner_label` inside the
  /// mesh. A periodic face keeps its label.
  int boundary_label(std::size_t root, int face) const;
  /// The labels of the faces in a group.
  std::set<int> boundary_labels(const std::string& group) const;

  CoarseMesh source;
  std::vector<PeriodicPair> periodic_pairs;
  /// The roots in the order of the space-filling curve, which is that of the trees.
  std::vector<Root> roots;
  std::vector<Group> boundaries;
  std::vector<Group> materials;
  std::vector<Group> node_groups;  ///< These have no labels.
  std::vector<GroupMember> node_group_members;
  std::vector<int> cell_labels;  ///< For each cell of `source`.
  std::vector<int> face_labels;  ///< For each face of each cell of `source`.
  /// A part is all the cells that can be reached from one across faces that are not periodic.
  std::uint32_t n_parts = 0;
  std::vector<std::uint32_t> cell_parts;  ///< For each cell of `source`.
  /// For each periodic face, its partner.
  std::map<RootFace, Link> links;
  /// The notes of `source`, and any from making the roots.
  std::vector<std::string> notes;

 private:
  void choose_axes();
  void repeat_axes(const RootArrangement& given);
  bool orient_and_link();
  void drop_periodic_faces_from_groups();
  void find_node_groups_in_roots();

  /// Coordinates as [vertex][dim], by the vertices' numbers in roots that were not split. A file's
  /// own order would miss the cache.
  std::vector<double> vertices_;
};

}  // namespace sumac::detail
