#pragma once

// A mesh as plain arrays. Nothing here changes once it is built, so whoever holds these arrays
// stays valid when the mesh is refined or destroyed.
//
// "Cell" means a cell that this rank owns; cells follow the space-filling curve. reference_cell.h
// explains their nodes and faces.

#include <cstdint>
#include <string>
#include <vector>

#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/index_map.h"

namespace sumac::detail {

struct BoundaryFace {
  LocalIndex cell;
  int face;
};

/// A named part of the boundary. A face may be in several groups.
struct BoundaryGroup {
  int tag;
  std::string name;
  std::vector<LocalIndex> faces;  ///< Ascending positions in `MeshArrays::boundary_faces`.
};

/// Named vertices, edges, faces and interiors of cells, which stand for all nodes on them. Only one
/// of the cells around an entity need list it.
struct NodeGroup {
  struct Member {
    LocalIndex cell;
    /// A bit for each of the cell's entities that is in the group, and for those on their
    /// boundaries.
    std::uint32_t entities;
  };

  int tag;
  std::string name;
  std::vector<Member> members;
};

struct MeshArrays {
  int dim = 0;
  CellFamily family = CellFamily::hypercube;
  int mapping_degree = 1;
  std::size_t n_cells = 0;
  /// Coordinates as [cell][nodes_per_cell()][dim]. The Jacobian is positive at each corner.
  std::vector<double> geometry_nodes;
  /// Each cell's material tag.
  std::vector<int> materials;
  /// All exterior faces of our cells, except periodic ones.
  std::vector<BoundaryFace> boundary_faces;
  /// Every rank has all boundary groups, in the same order.
  std::vector<BoundaryGroup> boundary_groups;
  /// Every rank has all node groups, in the same order.
  std::vector<NodeGroup> node_groups;
  /// A hash that tells this rank's cells from those of another mesh.
  std::uint64_t fingerprint = 0;

  ReferenceCell cell() const { return {family, dim}; }
  int nodes_per_cell() const { return cell().n_nodes(mapping_degree); }

  /// Ascending positions in `boundary_faces` of the faces in any of `groups` and in none of
  /// `excluded`, which hold names or tags. Empty `groups` mean the whole boundary. Throws an
  /// InputError that lists the groups if one is unknown, and tells why if it is a node group.
  std::vector<LocalIndex> faces_in(const std::vector<std::string>& groups,
                                   const std::vector<std::string>& excluded = {}) const;
};

/// One cell's part of `MeshArrays::geometry_nodes`.
inline const double* geometry_of(const MeshArrays& mesh, std::size_t cell) {
  return &mesh.geometry_nodes[cell * mesh.nodes_per_cell() * mesh.dim];
}

}  // namespace sumac::detail
