#pragma once

// What a Cartesian cell must know of its faces to do their interior penalty terms itself.

#include "sumac/operators/detail/penalty_faces.h"

namespace sumac::detail {

/// Positions in `FacePairs::pairs` or in `MeshArrays::boundary_faces`, sorted by whether the cells
/// can do those faces.
struct SortedFaces {
  std::vector<LocalIndex> regular;
  std::vector<LocalIndex> others;
};

/// A regular interior face lies between two Cartesian cells of this rank, of one level, whose axes
/// point the same way.
template <class Number>
SortedFaces sort_interior_faces(const Domain<Number>& cells);

/// A regular wall is that of a Cartesian cell.
template <class Number>
SortedFaces sort_walls(const Domain<Number>& cells, const Walls& walls);

/// The regular faces of one color of Cartesian cells.
///
/// Let h be a cell's size across a face, and let derivatives be by the reference coordinate. The
/// mean of the normal derivatives is then (own_weight du + neighbor_weight du_neighbor) / h, and
/// the penalty is the unit one times (own_weight + neighbor_weight) / h. Both weights are zero on
/// other faces.
template <class Number>
struct CartesianNeighbors {
  /// As [batch][face][lane], the neighbor's first node, or else the cell's own. That is also listed
  /// after the last face. A batch of spare lanes follows, so that a CPU can always look ahead.
  DeviceArray<LocalIndex> first_nodes;
  /// As [batch][face], the neighbor's weight, and then the own weight of each component.
  DeviceArray<Simd<Number>> weights;
};

/// For each color. Those of other classes get empty arrays.
template <class Number>
std::vector<CartesianNeighbors<Number>> find_neighbors(const Domain<Number>& cells,
                                                       const std::vector<LocalIndex>& regular_faces,
                                                       const Walls& walls);

/// Adds what the regular faces of a color give to the diagonal.
template <class Number>
void add_regular_face_diagonal(const Domain<Number>& cells, const Color<Number>& color,
                               const CartesianNeighbors<Number>& neighbors, Number k,
                               Vector<Number>& diagonal);

/// The 1D matrices of a `SeparablePenaltyKernel`, by rows.
struct PenaltyLineTables {
  PenaltyLineTables(int degree, const Rule& rule);

  std::vector<double> mass;
  /// The outward derivatives at the lower end and at the upper one.
  std::vector<double> end_derivatives;
  /// The inverse mass matrix times these columns: the lower end's outward derivative, its value,
  /// the stiffness matrix, the upper end's value, and its outward derivative.
  std::vector<double> line_operator;
};

}  // namespace sumac::detail
