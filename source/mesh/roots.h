#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "coarse_mesh.h"
#include "sumac/base/tensor.h"

namespace sumac::detail {

/// A cell that is never merged with others, and from which a tree of finer ones grows. It is a cell
/// of a `CoarseMesh` or one of its children, and may be rotated against it.
struct Root {
  /// The root's place in the order of the file, by which users know it.
  std::uint32_t number = 0;
  std::uint32_t source = 0;                 ///< The cell of the `CoarseMesh`.
  std::array<std::uint32_t, 8> vertices{};  ///< A simplex leaves the last ones zero.
  /// The root's coordinate d runs along the source's `axis[d]`, from `start[d]` to `end[d]`.
  std::array<std::uint8_t, 3> axis{0, 1, 2};
  std::array<float, 3> start{0, 0, 0};
  std::array<float, 3> end{1, 1, 1};

  /// Takes a point from the root's reference coordinates to those of its source cell.
  Point<3> in_source(const Point<3>& xi) const {
    Point<3> result;
    for (int d = 0; d < 3; ++d) result[axis[d]] = start[d] + xi[d] * (end[d] - start[d]);
    return result;
  }
};

/// The cells of a mesh in the order of a space-filling curve.
std::vector<std::uint32_t> cells_along_curve(const CoarseMesh& mesh);

/// One root for each of `cells`. Their vertices are numbered anew in that order, and
/// `vertex_numbers` gets the new number of each vertex of the mesh.
std::vector<Root> roots_of_cells(const CoarseMesh& mesh, const std::vector<std::uint32_t>& cells,
                                 std::vector<std::uint32_t>& vertex_numbers);

/// One root for each child of each whole hypercube. These can always be oriented.
std::vector<Root> split_cells(int dim, const std::vector<Root>& cells);

std::size_t count_vertices(const std::vector<Root>& roots);

/// Rotates each tetrahedron so that refinement cuts it along its shortest inner diagonal. That
/// keeps the cells of all levels in the best shape. `vertices` are [number in the roots][3].
void choose_diagonals(const std::vector<double>& vertices, std::vector<Root>& roots);

/// For each vertex of a periodic side, its counterpart.
using VertexImages = std::map<std::uint32_t, std::uint32_t>;

/// Rotates hypercubes until all that share an edge, or its periodic image, agree on its direction,
/// as p4est needs. Returns false if no such rotation exists, as in a ring with a twist.
bool orient(int dim, std::vector<Root>& roots, const std::vector<VertexImages>& periodic_sides);

}  // namespace sumac::detail
