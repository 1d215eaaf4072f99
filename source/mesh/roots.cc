#include "roots.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "entity_table.h"
#include "signed_classes.h"
#include "space_filling_curve.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail {
namespace {

void reverse_axis(int dim, Root& root, int d) {
  std::swap(root.start[d], root.end[d]);
  for (int v = 0; v < 1 << dim; ++v)
    if ((v >> d & 1) == 0) std::swap(root.vertices[v], root.vertices[v + (1 << d)]);
}

void swap_first_axes(Root& root) {
  std::swap(root.axis[0], root.axis[1]);
  std::swap(root.start[0], root.start[1]);
  std::swap(root.end[0], root.end[1]);
  std::swap(root.vertices[1], root.vertices[2]);
  std::swap(root.vertices[5], root.vertices[6]);
}

}  // namespace

std::vector<std::uint32_t> cells_along_curve(const CoarseMesh& mesh) {
  const int dim = mesh.dim;
  const int n_corners = mesh.cell().n_vertices();
  std::vector<Point<3>> centers(mesh.cells.size() / n_corners);
  auto corner = mesh.cells.begin();
  for (Point<3>& center : centers)
    for (int v = 0; v < n_corners; ++v, ++corner)
      for (int d = 0; d < dim; ++d)
        center[d] += mesh.vertices[std::size_t{*corner} * dim + d] / n_corners;
  return order_along_curve(centers);
}

std::vector<Root> roots_of_cells(const CoarseMesh& mesh, const std::vector<std::uint32_t>& cells,
                                 std::vector<std::uint32_t>& vertex_numbers) {
  const int n_corners = mesh.cell().n_vertices();
  std::vector<Root> roots;
  reserve_huge(roots, cells.size());
  vertex_numbers.assign(mesh.vertices.size() / mesh.dim, no_vertex);
  std::uint32_t n_numbered = 0;
  for (const std::uint32_t cell : cells) {
    Root& root = roots.emplace_back(Root{cell, cell});
    for (int v = 0; v < n_corners; ++v) {
      std::uint32_t& number = vertex_numbers[mesh.cells[std::size_t{cell} * n_corners + v]];
      if (number == no_vertex) number = n_numbered++;
      root.vertices[v] = number;
    }
  }
  return roots;
}

// Corner v of child c is the center of the vertex, edge, face or cell of which c and v are opposite
// corners. Its lowest vertex and the one opposite to that identify it from any side.
std::vector<Root> split_cells(int dim, const std::vector<Root>& cells) {
  const int n_corners = 1 << dim;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> centers;
  std::vector<Root> roots;
  for (const Root& parent : cells)
    for (int c = 0; c < n_corners; ++c) {
      Root& child = roots.emplace_back(parent);
      child.number = parent.number * n_corners + c;
      for (int d = 0; d < dim; ++d) (c >> d & 1 ? child.start : child.end)[d] = 0.5;
      for (int v = 0; v < n_corners; ++v) {
        const int spanned = c ^ v;
        int lowest = c;
        for (int w = 0; w < n_corners; ++w)
          if (((w ^ c) & ~spanned) == 0 && parent.vertices[w] < parent.vertices[lowest]) lowest = w;
        const std::pair diagonal(parent.vertices[lowest], parent.vertices[lowest ^ spanned]);
        child.vertices[v] = centers.emplace(diagonal, centers.size()).first->second;
      }
    }
  return roots;
}

std::size_t count_vertices(const std::vector<Root>& roots) {
  std::uint32_t highest = 0;
  for (const Root& root : roots)
    for (const std::uint32_t vertex : root.vertices) highest = std::max(highest, vertex);
  return std::size_t{highest} + 1;
}

// Turning the axes in a cycle keeps the handedness, and offers each of the three diagonals.
void choose_diagonals(const std::vector<double>& vertices, std::vector<Root>& roots) {
  for (Root& root : roots) {
    const auto vertex = [&](int v) {
      const double* x = &vertices[std::size_t{root.vertices[v]} * 3];
      return Point<3>{x[0], x[1], x[2]};
    };
    const std::array edges{vertex(1) - vertex(0), vertex(2) - vertex(0), vertex(3) - vertex(0)};
    const auto length = [&](int turns) {
      return norm(edges[turns] - edges[(turns + 1) % 3] + edges[(turns + 2) % 3]);
    };
    int best = 0;
    // Rounding must not decide between equal diagonals.
    for (const int turns : {1, 2})
      if (length(turns) < (1 - 1e-6) * length(best)) best = turns;
    std::rotate(root.axis.begin(), root.axis.begin() + best, root.axis.end());
    std::rotate(&root.vertices[1], &root.vertices[1 + best], &root.vertices[4]);
  }
}

// The parallel edges of a cell point the same way, so the unknowns are one sign for each axis of
// each cell, and each shared edge ties two of them together.
bool orient(int dim, std::vector<Root>& roots, const std::vector<VertexImages>& periodic_sides) {
  SignedClasses axes(roots.size() * dim);
  EntityTable edges(roots.size(), dim);
  // For each edge, twice the first axis along it, plus one if that runs to the higher vertex.
  std::vector<std::size_t> first_axes;
  const auto tie = [&](std::size_t axis, std::uint32_t from, std::uint32_t to) {
    const std::uint32_t edge = edges.insert(sorted({from, to, no_vertex, no_vertex}));
    if (edge == first_axes.size()) first_axes.push_back(2 * axis + (from < to));
    return axes.join(axis, first_axes[edge] / 2, (first_axes[edge] % 2 == 1) != (from < to));
  };
  for (std::size_t r = 0; r < roots.size(); ++r)
    for (int d = 0; d < dim; ++d)
      for (int v = 0; v < 1 << dim; ++v) {
        if ((v >> d & 1) != 0) continue;
        const auto from = roots[r].vertices[v];
        const auto to = roots[r].vertices[v + (1 << d)];
        if (!tie(r * dim + d, from, to)) return false;
        for (const VertexImages& images : periodic_sides)
          if (images.count(from) > 0 && images.count(to) > 0 &&
              !tie(r * dim + d, images.at(from), images.at(to)))
            return false;
      }

  // In each class, the axis that comes first in the file keeps its direction.
  std::vector<std::pair<std::size_t, bool>> leaders(roots.size() * dim, {SIZE_MAX, false});
  for (std::size_t r = 0; r < roots.size(); ++r)
    for (int d = 0; d < dim; ++d) {
      const auto [of_class, is_opposite] = axes.find(r * dim + d);
      leaders[of_class] =
          std::min(leaders[of_class], {std::size_t{roots[r].number} * dim + d, is_opposite});
    }

  for (std::size_t r = 0; r < roots.size(); ++r) {
    bool is_mirrored = false;
    for (int d = 0; d < dim; ++d)
      if (const auto [of_class, is_opposite] = axes.find(r * dim + d);
          is_opposite != leaders[of_class].second) {
        reverse_axis(dim, roots[r], d);
        is_mirrored = !is_mirrored;
      }
    if (is_mirrored) swap_first_axes(roots[r]);
  }
  return true;
}

}  // namespace sumac::detail
