#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "added_groups.h"
#include "cell_geometry.h"
#include "hash.h"
#include "pair_faces.h"
#include "rooted_forest.h"

namespace sumac::detail {

/// The immutable state behind a `Mesh`. Each change to the mesh makes a new one.
class MeshState {
 public:
  MeshState(std::shared_ptr<const Forest> forest, MeshMapping mapping,
            AddedGroups added_groups = {})
      : forest_(std::move(forest)),
        mapping_(std::move(mapping)),
        added_groups_(std::move(added_groups)) {}
  /// The state of a user's triangulation, whose geometry nodes are given. Collective.
  MeshState(std::shared_ptr<const Forest> forest, int degree, std::vector<double> geometry_nodes);

  const Forest& forest() const { return *forest_; }
  int mapping_degree() const { return mapping_.degree; }
  const MeshMapping& mapping() const { return mapping_; }
  const AddedGroups& added_groups() const { return added_groups_; }
  /// The groups of the roots, and then the added ones.
  std::vector<Group> groups(GroupKind kind) const {
    return added_groups_.all(*forest_->roots, kind);
  }

  // These make another state. They are collective, and refuse a user's triangulation.
  std::shared_ptr<const MeshState> refined(int times) const;
  std::shared_ptr<const MeshState> adapted(const std::vector<Mark>& marks) const;
  std::shared_ptr<const MeshState> transformed(MeshMapping::Map map, int degree) const;
  std::shared_ptr<const MeshState> reshaped(MeshMapping mapping) const;
  std::shared_ptr<const MeshState> made_periodic(const PeriodicPair& pair) const;
  std::shared_ptr<const MeshState> with_group(GroupKind kind, const std::string& name,
                                              const PointPredicate& is_selected) const;

  /// Collective the first time. The mesh with all cells merged that can be, or null if none can.
  const std::shared_ptr<const MeshState>& coarser() const;

  /// Collective. Whether each of our cells is too fine to be split: it is on the deepest level, or
  /// its edges are about to be lost in the rounding of its coordinates.
  std::vector<bool> finest_cells() const;

  /// The forest, which sumac must have made. Throws for a user's triangulation.
  const RootedForest& own_forest() const;
  /// Throws if the mapping is known on the present cells and their ancestors only.
  void require_maps() const;

  /// The point with the reference coordinates `xi` in a cell, by the exact maps and not their
  /// interpolant.
  Point<3> point(const CellKey& cell, const Point<3>& xi) const;

  /// Collective the first time. Throws an InputError if a cell is inverted.
  const std::shared_ptr<const MeshArrays>& arrays() const;

  /// Collective the first time.
  const std::shared_ptr<const FacePairs>& face_pairs() const;

 private:
  void set_arrays(std::vector<double> geometry_nodes) const;

  std::shared_ptr<const Forest> forest_;
  MeshMapping mapping_;
  AddedGroups added_groups_;
  mutable std::shared_ptr<const MeshArrays> arrays_;
  mutable std::shared_ptr<const FacePairs> face_pairs_;
  mutable std::shared_ptr<const MeshState> coarser_;
};

/// Collective. The mesh in a Gmsh or Abaqus file on rank 0. The other ranks get its dimension
/// alone.
CoarseMesh read_coarse_mesh(const std::string& path, MPI_Comm comm,
                            Simplices simplices = Simplices::split);

/// Collective. Only rank 0's mesh and pairs count.
std::shared_ptr<const MeshState> make_mesh_state(CoarseMesh mesh, MPI_Comm comm,
                                                 std::vector<PeriodicPair> pairs = {});

/// The vertices, edges and faces of all levels are numbered with 32 bits.
inline constexpr int max_cells_per_rank = 1 << 27;

/// Throws if a mesh of so many cells would overflow the indices of a rank.
void check_cell_count(double n_cells, MPI_Comm comm);

}  // namespace sumac::detail
