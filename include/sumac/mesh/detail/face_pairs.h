#pragma once

// The faces between quadrilaterals or hexahedra, as plain arrays that never change.
//
// A face has the coordinates of its inner cell: the two, or in 2D the one, that run along it, in
// their order. Each of its cells adds a last one, which runs from the face into that cell.

#include <cstdint>
#include <vector>

#include "sumac/mesh/detail/mesh_arrays.h"

namespace sumac::detail {

/// Where the nodes of a cell lie in the coordinates of one of its faces.
struct NodeSteps {
  /// The cell's node at the face's origin.
  int first;
  /// The step to the next node along each coordinate of the face, and into the cell.
  int along[2];
  int inward;
};

/// The number and the orientation of a face in one of its cells. The inner cell's frame is just the
/// face's number, from 0 to 5.
struct FaceFrame {
  /// The bits above the face's number. `swapped` is set if the cell has the face's two coordinates
  /// in the other order. For coordinate t, `reversed << t` is set if it runs against the cell's,
  /// and `upper_half << t` holds `is_upper_half(t)`.
  enum Flags : std::uint8_t { swapped = 8, reversed = 16, upper_half = 64 };

  std::uint8_t bits;

  constexpr SUMAC_FUNCTION int face() const { return bits & 7; }

  /// The reference direction of the cell along which coordinate t of the face runs.
  constexpr SUMAC_FUNCTION int direction(int t) const {
    const int place = (bits & swapped) != 0 ? 1 - t : t;
    return place < face() / 2 ? place : place + 1;
  }
  constexpr SUMAC_FUNCTION bool is_reversed(int t) const { return (bits >> t & reversed) != 0; }
  /// On the coarse side of a hanging face: which half of the cell's face it is, along coordinate t.
  constexpr SUMAC_FUNCTION bool is_upper_half(int t) const { return (bits >> t & upper_half) != 0; }

  /// The steps through the nodes of a cell that has n along each edge.
  constexpr SUMAC_FUNCTION NodeSteps steps(int dim, int n) const {
    NodeSteps result{0, {0, 0}, 0};
    for (int t = 0; t < dim; ++t) {
      const bool is_inward = t == dim - 1;
      const int d = is_inward ? face() / 2 : direction(t);
      const int stride = d == 0 ? 1 : d == 1 ? n : n * n;
      const bool runs_back = is_inward ? face() % 2 == 1 : is_reversed(t);
      if (runs_back) result.first += (n - 1) * stride;
      (is_inward ? result.inward : result.along[t]) = runs_back ? -stride : stride;
    }
    return result;
  }
};

/// A face with its two cells. This rank owns the inner cell. That is the finer one or, of two equal
/// ones, the later along the space-filling curve, so the choice does not depend on the partition.
struct FacePair {
  LocalIndex inner;
  /// A local cell, or `MeshArrays::n_cells` plus a position in `FacePairs::ghost_sides`.
  LocalIndex outer;
  FaceFrame inner_frame;
  FaceFrame outer_frame;
  /// Whether the outer cell is coarser.
  bool hangs;
  /// Whether the cells meet across a periodic side.
  bool is_periodic;
};

struct FacePairs {
  /// A face of another rank's cell.
  struct GhostSide {
    /// Global indices among the cells of all ranks, and among their `shared_sides`.
    GlobalIndex cell;
    GlobalIndex shared_side;
    int face;
    int material;
  };

  /// Sorted by the inner cell and its face. Periodic faces are among them.
  std::vector<FacePair> pairs;

  /// Sorted by cell and face.
  std::vector<GhostSide> ghost_sides;
  /// The nodes of each ghost side's cell, laid out as in `MeshArrays::geometry_nodes`.
  std::vector<double> ghost_geometry;
  /// The faces of our cells that are ghost sides elsewhere, sorted by cell and face.
  std::vector<BoundaryFace> shared_sides;

  // These take a cell as `FacePair::outer` counts it.
  const double* geometry(const MeshArrays& mesh, std::size_t cell) const {
    if (cell < mesh.n_cells) return geometry_of(mesh, cell);
    return &ghost_geometry[(cell - mesh.n_cells) * mesh.nodes_per_cell() * mesh.dim];
  }
  int material(const MeshArrays& mesh, std::size_t cell) const {
    return cell < mesh.n_cells ? mesh.materials[cell] : ghost_sides[cell - mesh.n_cells].material;
  }
};

/// Moves points of [0, 1] into its lower half (`half` = 0), or into its upper one (1).
inline std::vector<double> in_half(std::vector<double> points, int half) {
  for (double& x : points) x = (x + half) / 2;
  return points;
}

}  // namespace sumac::detail
