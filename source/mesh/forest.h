#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cell_key.h"
#include "constraint_rows.h"
#include "root_summary.h"
#include "sumac/mesh/detail/cell_nodes.h"
#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// The nodes of a scalar element. Each rank owns a contiguous range of them.
struct Nodes {
  GlobalIndex first_owned = 0;
  std::size_t n_owned = 0;
  /// The local nodes of each cell. Local node `n_owned` + i is `ghosts[i]`.
  CellNodes cell_nodes;
  /// The other ranks' nodes in our cells, in no particular order.
  std::vector<GlobalIndex> ghosts;
  /// The hanging and periodic constraints on owned nodes. Masters may be constrained in turn.
  ConstraintRows rows;
};

/// A face of one of our cells, with the cell behind it, which is on the same level or coarser.
struct InnerFace {
  LocalIndex cell;
  int face;
  CellKey neighbor;
  int neighbor_face;
  bool is_periodic;
  /// The neighbor's reference coordinates at the corners of our face, in lexicographic order.
  std::array<Point<3>, 4> corners;
};

/// Which cells there are, who owns them and how they meet, with no regard to their shape. A forest
/// never changes. It is a `RootedForest`, or a user's deal.II triangulation.
class Forest {
 public:
  virtual ~Forest() = default;

  /// These two are collective, and `for_each_inner_face` refuses simplices.
  virtual Nodes number_nodes(int degree) const = 0;
  virtual void for_each_inner_face(const std::function<void(const InnerFace&)>& visit) const = 0;

  std::vector<InnerFace> inner_faces() const;

  /// The unrefined cell that the tree of one of our cells grows from.
  virtual std::uint32_t root_of(std::uint32_t tree) const = 0;

  ReferenceCell cell() const { return {family, dimension}; }

  int dimension = 0;
  CellFamily family = CellFamily::hypercube;
  MPI_Comm comm = MPI_COMM_NULL;
  /// Whether the cells are those of a user's triangulation, of which `roots` has only the groups.
  bool is_users_triangulation = false;
  std::shared_ptr<const RootSummary> roots;
  /// If not empty, the reason why periodic faces are missing among the inner ones, and the fix.
  std::string periodic_refusal;

  GlobalIndex n_global_cells = 0;
  /// The lowest and highest level of any rank's cells.
  int min_level = 0;
  int max_level = 0;

  std::vector<CellKey> keys;  ///< The keys of our cells, ascending.
  std::vector<int> materials;
  std::vector<BoundaryFace> boundary_faces;
  std::vector<int> boundary_labels;  ///< For each of `boundary_faces`.

 protected:
  /// Collective. Sets the global count and the levels from `keys`.
  void count_cells();
};

}  // namespace sumac::detail
