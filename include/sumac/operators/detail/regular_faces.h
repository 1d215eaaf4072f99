#pragma once

// With a uniform k, a cell does the interior penalty terms of its regular faces itself. It reads
// its neighbors, and writes only its own entries. So a face is computed twice, but in the pass that
// has the cell at hand anyway.
//
// With d for a cell's outward derivative by its reference coordinate, the mean normal derivative is
//
//   own_weight d(u) - neighbor_weight d(neighbor) + the parts of both along the face,
//
// and the penalty is the `unit_penalty` times own_weight + neighbor_weight. A wall has no
// neighbor's weight, and a face that is not regular has none at all.

#include "sumac/operators/detail/penalty_faces.h"

namespace sumac::detail {

/// Positions in `FacePairs::pairs` or in `MeshArrays::boundary_faces`.
struct SortedFaces {
  std::vector<LocalIndex> regular;
  std::vector<LocalIndex> others;
};

/// A regular interior face lies between cells of this rank and of one level, whose axes run the
/// same way. Either both are Cartesian, or they are two cells of other classes.
template <class Number>
SortedFaces sort_interior_faces(const Domain<Number>& cells);

/// A regular wall is that of a Cartesian cell, or holds all components.
template <class Number>
SortedFaces sort_walls(const Domain<Number>& cells, const Walls& walls);

/// Where a cell that is not Cartesian keeps the weights at point (i, j) of a face. They include
/// JxW, and lie in the order in which `CellwisePenaltyKernel` reads them.
struct FaceWeightLayout {
  /// The weights of the cell's and the neighbor's derivatives across the face, along i, and along
  /// j.
  enum Weight { own, neighbor, own_i, neighbor_i, own_j, neighbor_j };

  int dim;
  int Q;

  constexpr SUMAC_FUNCTION int lines_per_face() const { return dim == 3 ? Q : 1; }
  constexpr SUMAC_FUNCTION int size() const { return 4 * dim * dim * Q * lines_per_face(); }

  constexpr SUMAC_FUNCTION std::size_t operator()(std::size_t batch, int face, int i, int j,
                                                  int weight) const {
    const bool is_along_j = weight >= own_j;
    return pack_offset(2 * dim * lines_per_face(), 2 * dim * Q, batch,
                       face * lines_per_face() + (is_along_j ? i : j),
                       is_along_j ? 4 * Q + 2 * j + weight - own_j : 4 * i + weight);
  }
};

/// What the cells of one color know of their regular faces.
template <class Number>
struct FacesOfCells {
  /// As [batch][face][lane], the neighbor's first node, or else the cell's own. The cell's own is
  /// also listed after the last face. One more batch can be read, so that a CPU can always look
  /// ahead.
  const LocalIndex* first_nodes;
  /// Cartesian cells have [batch][face][the neighbor's weight, the own one of each component], in
  /// units of the face's area over the cell's size. For the others, see `FaceWeightLayout`.
  const Simd<Number>* weights;
};

template <class Number>
class RegularFaces {
 public:
  /// Collective. Takes the regular faces and walls.
  RegularFaces(DomainPointer<Number> cells, const std::vector<LocalIndex>& faces,
               const Walls& walls);

  FacesOfCells<Number> of(std::size_t color) const;

  std::size_t bytes() const { return bytes_of(first_nodes_, cartesian_weights_, point_weights_); }

 private:
  DomainPointer<Number> cells_;
  DeviceArray<LocalIndex> first_nodes_;
  DeviceArray<Simd<Number>> cartesian_weights_;
  DeviceArray<Simd<Number>> point_weights_;
  /// For each color, where its batches start in `cartesian_weights_` or in `point_weights_`.
  std::vector<std::size_t> first_batches_;
};

/// Adds what the regular faces of a color give to the diagonal.
template <class Number>
void add_regular_diagonal(const Domain<Number>& cells, const Color<Number>& color,
                          const FacesOfCells<Number>& faces, Number k, Number penalty,
                          Vector<Number>& diagonal);

/// For a line with these nodes, the rows that give the outward derivative at its lower end, the
/// value there, the value at its upper end, and the outward derivative there.
std::vector<double> line_ends(const std::vector<double>& nodes);

/// The 1D matrices of a `SeparablePenaltyKernel`, by rows.
struct PenaltyLineTables {
  PenaltyLineTables(int degree, const Rule& rule);

  std::vector<double> mass;
  /// The first and the last row of `line_ends`.
  std::vector<double> end_derivatives;
  /// The inverse mass matrix times these columns: the first two rows of `line_ends`, the stiffness
  /// matrix, and the last two rows.
  std::vector<double> line_operator;
};

}  // namespace sumac::detail
