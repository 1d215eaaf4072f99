#pragma once

// All that the discretization hands to the layers below it. Nothing here changes once it is built,
// so whoever holds these arrays stays valid when the mesh is refined or destroyed.
//
// "Cell" means a cell that this rank owns; cells follow the space-filling curve. The nodes of a
// cell are Gauss-Lobatto points of [0, 1]^dim in lexicographic order, with x running fastest.
// Face 2 d + s of a cell is the one on which reference coordinate d equals s.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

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

struct MeshArrays {
  int dim = 0;
  int mapping_degree = 1;
  std::size_t n_cells = 0;
  /// Coordinates as [cell][(mapping_degree + 1)^dim][dim]. The Jacobian is positive at each corner.
  std::vector<double> geometry_nodes;
  /// Each cell's material tag.
  std::vector<int> materials;
  /// All exterior faces of our cells, but for periodic ones.
  std::vector<BoundaryFace> boundary_faces;
  /// The same groups, in the same order, on every rank.
  std::vector<BoundaryGroup> boundary_groups;
  /// Tells this rank's cells from those of another mesh.
  std::uint64_t fingerprint = 0;

  /// Ascending positions in `boundary_faces` of the faces in any of `groups`, which holds names or
  /// tags. An empty list means the whole boundary. Throws an InputError that lists the groups if
  /// one is unknown.
  std::vector<LocalIndex> faces_in(const std::vector<std::string>& groups) const;
};

/// Constraints other than Dirichlet conditions: hanging, periodic and the user's own. Row
/// `k * n_components + c` says that component c of `nodes[k]` is the weighted sum of its masters
/// plus an offset. A master is a local DoF that is free or Dirichlet. A component that is not
/// constrained in this way has itself as its only master.
struct Constraints {
  std::vector<LocalIndex> nodes;         ///< Ascending; every such node that our cells touch.
  std::vector<std::uint8_t> is_hanging;  ///< For each of `nodes`.
  std::vector<std::size_t> row_starts{0};
  std::vector<LocalIndex> masters;
  std::vector<double> weights;
  std::vector<double> offsets;  ///< For each row.
};

/// Component c of node n is DoF `n * n_components + c`, locally and globally. Local nodes are the
/// owned ones, in the order in which our cells first touch them, and then the ghosts: the other
/// nodes of our cells, and the masters of `constraints`.
struct SpaceArrays {
  std::shared_ptr<const MeshArrays> mesh;
  int degree = 0;
  int n_components = 0;
  /// Counts DoFs. Its scratch has two entries for each row of `constraints`.
  std::shared_ptr<const IndexMap> index_map;
  /// Local nodes as [cell][(degree + 1)^dim].
  std::vector<LocalIndex> cell_nodes;
  /// For each local DoF, ghosts too. A DoF that hangs, or follows a periodic partner, is not
  /// Dirichlet: its masters are.
  std::vector<std::uint8_t> is_dirichlet;
  Constraints constraints;

  /// Whether `from_dealii` made this space. The two arrays below are empty otherwise.
  bool is_from_dealii = false;
  std::vector<double> dirichlet_values;   ///< For each local DoF; zero if it is not Dirichlet.
  std::vector<GlobalIndex> user_indices;  ///< The user's global index of each owned DoF.
};

/// How the cells of a space lie in those of the next coarser one, which has a lower degree on the
/// same mesh, or the same degree on a mesh in which cells have been merged at most once.
struct CoarseCells {
  /// The value in `child` for a cell that was not merged.
  static constexpr std::uint8_t same_cell = 255;

  /// Global coarse nodes as [fine cell][(coarse degree + 1)^dim]. Any rank may own them.
  std::vector<GlobalIndex> nodes;
  /// For each fine cell, `same_cell`, or a bit for each direction that is set in the upper half.
  std::vector<std::uint8_t> child;
};

}  // namespace sumac::detail
