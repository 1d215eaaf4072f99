#pragma once

// A function space as plain arrays, which never change. mesh_arrays.h explains cells and nodes.

#include <cstdint>
#include <memory>
#include <vector>

#include "sumac/mesh/detail/cell_nodes.h"
#include "sumac/mesh/detail/face_pairs.h"
#include "sumac/space/detail/element_layout.h"

namespace sumac::detail {

/// The most fields that a `MixedSpace` can have.
inline constexpr int max_fields = 8;

/// Constraints other than Dirichlet conditions: hanging, periodic and the user's own. Row
/// `k * n_components + c` says that component c of `nodes[k]` is the weighted sum of its masters
/// plus an offset. A master is a local DoF that is free or Dirichlet. A component that is not
/// constrained in this way has itself as its only master.
struct Constraints {
  std::vector<LocalIndex> nodes;         ///< Ascending; every such node that our cells touch.
  std::vector<std::uint8_t> is_hanging;  ///< A flag for each of `nodes`.
  std::vector<std::size_t> row_starts{0};
  std::vector<LocalIndex> masters;
  std::vector<double> weights;
  std::vector<double> offsets;  ///< The inhomogeneity of each row.
};

/// Component c of node n is DoF `n * n_components + c`, locally and globally. Local nodes are the
/// owned ones, in the order in which our cells first touch them, and then the ghosts: the other
/// nodes of our cells, and the masters of `constraints`.
struct SpaceArrays {
  std::shared_ptr<const MeshArrays> mesh;
  int degree = 0;
  int n_components = 0;
  /// The layout of the DoFs. It has two stand-ins for each row of `constraints`.
  std::shared_ptr<const IndexMap> index_map;
  CellNodes cell_nodes;
  /// A flag for each local DoF, ghosts too. A DoF that hangs, or follows a periodic partner, is not
  /// Dirichlet: its masters are.
  std::vector<std::uint8_t> is_dirichlet;
  Constraints constraints;

  /// The interior faces, or null unless a field is discontinuous. Such a space has the nodes of
  /// each cell in a row, and no ghosts or constraints. Its vectors have a stand-in for the cell of
  /// each ghost side.
  std::shared_ptr<const FacePairs> faces;
  bool is_discontinuous() const { return faces && fields.empty(); }

  /// Whether `from_dealii` made this space. The two arrays below are empty otherwise.
  bool is_from_dealii = false;
  std::vector<double> dirichlet_values;   ///< For each local DoF; zero if it is not Dirichlet.
  std::vector<GlobalIndex> user_indices;  ///< The user's global index of each owned DoF.

  /// The fields of a `MixedSpace`. Such a space sets only the mesh, the faces, the index map, the
  /// highest degree, and the number of all components.
  std::vector<std::shared_ptr<const SpaceArrays>> fields;

  /// A space that is not mixed is its own only field.
  int n_fields() const { return fields.empty() ? 1 : static_cast<int>(fields.size()); }
  const SpaceArrays& field(int i) const { return fields.empty() ? *this : *fields[i]; }

  ElementLayout element() const { return {mesh->dim, degree, n_components, mesh->family}; }
};

}  // namespace sumac::detail
