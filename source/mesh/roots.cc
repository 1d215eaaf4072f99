#include "roots.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Classes of items that are each either the same as their representative or its opposite.
class SignedClasses {
 public:
  explicit SignedClasses(std::size_t n_items) : parent_(n_items), is_opposite_(n_items) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  /// The representative, and whether `item` is its opposite. Halves the path on the way.
  std::pair<std::size_t, bool> find(std::size_t item) {
    bool opposite = false;
    while (parent_[item] != item) {
      is_opposite_[item] = is_opposite_[item] != is_opposite_[parent_[item]];
      parent_[item] = parent_[parent_[item]];
      opposite = opposite != is_opposite_[item];
      item = parent_[item];
    }
    return {item, opposite};
  }

  /// Returns false if this contradicts what is known.
  bool join(std::size_t a, std::size_t b, bool opposite) {
    const auto [class_a, opposite_a] = find(a);
    const auto [class_b, opposite_b] = find(b);
    const bool classes_opposite = (opposite_a != opposite_b) != opposite;
    if (class_a == class_b) return !classes_opposite;
    parent_[std::max(class_a, class_b)] = std::min(class_a, class_b);
    is_opposite_[std::max(class_a, class_b)] = classes_opposite;
    return true;
  }

 private:
  std::vector<std::size_t> parent_;
  std::vector<bool> is_opposite_;
};

void reverse_axis(int dim, Root& root, int d) {
  std::swap(root.start[d], root.end[d]);
  for (const int v : face_indices(dim, 2, 2 * d))
    std::swap(root.vertices[v], root.vertices[v + (1 << d)]);
}

void swap_first_axes(Root& root) {
  std::swap(root.axis[0], root.axis[1]);
  std::swap(root.start[0], root.start[1]);
  std::swap(root.end[0], root.end[1]);
  std::swap(root.vertices[1], root.vertices[2]);
  std::swap(root.vertices[5], root.vertices[6]);
}

}  // namespace

std::vector<Root> whole_cells(const CoarseMesh& mesh) {
  const int n_corners = 1 << mesh.dim;
  std::vector<Root> roots(mesh.cells.size() / n_corners);
  for (std::size_t cell = 0; cell < roots.size(); ++cell) {
    roots[cell].source = cell;
    std::copy_n(&mesh.cells[cell * n_corners], n_corners, roots[cell].vertices.begin());
  }
  return roots;
}

// Corner v of child c is the center of the vertex, edge, face or cell of which c and v are opposite
// corners. Its lowest vertex and the one opposite to that identify it from any side.
std::vector<Root> split_cells(const CoarseMesh& mesh) {
  const int n_corners = 1 << mesh.dim;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> centers;
  std::vector<Root> roots;
  for (const Root& parent : whole_cells(mesh))
    for (int c = 0; c < n_corners; ++c) {
      Root& child = roots.emplace_back(parent);
      for (int d = 0; d < mesh.dim; ++d) (c >> d & 1 ? child.start : child.end)[d] = 0.5;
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

// The parallel edges of a cell point the same way, so the unknowns are one sign for each axis of
// each cell, and each shared edge ties two of them together.
bool orient(int dim, std::vector<Root>& roots, const std::vector<VertexImages>& periodic_sides) {
  struct Edge {
    std::pair<std::uint32_t, std::uint32_t> ends;
    std::size_t axis;
    bool ascends;
  };
  std::vector<Edge> edges;
  for (int d = 0; d < dim; ++d)
    for (const int v : face_indices(dim, 2, 2 * d))
      for (std::size_t r = 0; r < roots.size(); ++r) {
        const auto from = roots[r].vertices[v];
        const auto to = roots[r].vertices[v + (1 << d)];
        const auto add = [&](std::uint32_t a, std::uint32_t b) {
          edges.push_back({std::minmax(a, b), r * dim + d, a < b});
        };
        add(from, to);
        for (const VertexImages& images : periodic_sides)
          if (images.count(from) > 0 && images.count(to) > 0) add(images.at(from), images.at(to));
      }
  std::sort(edges.begin(), edges.end(),
            [](const Edge& a, const Edge& b) { return a.ends < b.ends; });

  SignedClasses axes(roots.size() * dim);
  for (std::size_t e = 1; e < edges.size(); ++e) {
    const Edge& a = edges[e - 1];
    const Edge& b = edges[e];
    if (a.ends == b.ends && !axes.join(a.axis, b.axis, a.ascends != b.ascends)) return false;
  }

  for (std::size_t r = 0; r < roots.size(); ++r) {
    bool is_mirrored = false;
    for (int d = 0; d < dim; ++d)
      if (axes.find(r * dim + d).second) {
        reverse_axis(dim, roots[r], d);
        is_mirrored = !is_mirrored;
      }
    if (is_mirrored) swap_first_axes(roots[r]);
  }
  return true;
}

}  // namespace sumac::detail
