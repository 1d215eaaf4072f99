// Cells that touch without sharing a face would be solved as if a thin gap lay between them. All
// such places look like boundary, so only the exterior faces are searched.

#include <fmt/format.h>

#include <numeric>

#include "mesh/reader/topology.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail::reader {

namespace {

/// The box of a fine grid over [-1, 1]^3 that holds the point. The grid is shifted so that round
/// numbers lie well inside a box.
Key grid_box(const Point<3>& point, double n_boxes, Index extra) {
  const auto box = [&](int d) { return static_cast<Index>((point[d] + 1) * n_boxes + 0.382); };
  return {box(0), box(1), box(2), extra};
}

class ConformityCheck {
 public:
  ConformityCheck(const MeshFile& file, const Topology& topology)
      : file_(file), topology_(topology), is_first_in_box_(file.points.size()) {}

  std::vector<std::string> run() {
    const std::size_t n_pieces = join_pieces();
    for (const Topology::Face face : topology_.exterior_faces) {
      const Index cell = face.cell();
      const ElementShape& shape = element(cell).shape();
      const Index* nodes = file_.nodes(element(cell));
      const Mask part = shape.face(face.number());
      check_for_triangles(cell, key_of(shape, nodes, part));
      for (int v = 0; v < shape.n_vertices(); ++v) {
        if (!contains(part, shape.vertices[v])) continue;
        check_vertex(cell, nodes[v]);
        for (int d = 0; d < shape.dim; ++d)
          if (const int end = shape.neighbors[v][d]; contains(part, shape.vertices[end]))
            check_edge(cell, nodes[v], nodes[end]);
      }
    }

    std::vector<std::string> notes;
    if (n_pieces > 1)
      notes.push_back(
          fmt::format("The mesh consists of {} pieces that share no face. If they "
                      "should be one body, {}",
                      n_pieces, file_.advice.pieces));
    if (crack_ != none)
      notes.push_back(
          fmt::format("Two nodes coincide at {}, so the mesh has a crack there. If it "
                      "should not, {}",
                      place(crack_), fmt::format(fmt::runtime(file_.advice.crack), topology_.dim)));
    return notes;
  }

 private:
  struct Visit {
    Index cell;
    Index node;
  };

  const Element& element(Index cell) const { return *topology_.cells[cell].element; }

  std::string place(Index node) const {
    const Point<3>& p = file_.points[node];
    return fmt::format("({:g}, {:g}, {:g})", p[0], p[1], p[2]);
  }

  Index piece(Index cell) { return find_root(parents_, cell); }

  std::size_t join_pieces() {
    reserve_huge(parents_, topology_.cells.size());
    parents_.resize(topology_.cells.size());
    std::iota(parents_.begin(), parents_.end(), 0);
    std::size_t n_pieces = parents_.size();
    topology_.faces.for_each_run([&](SortedKeys::Run run) {
      if (run.size == 1) return;
      const Index a = piece(Topology::Face{run[0]}.cell());
      const Index b = piece(Topology::Face{run[1]}.cell());
      parents_[std::max(a, b)] = std::min(a, b);
      n_pieces -= a != b;
    });
    return n_pieces;
  }

  /// The first visit with this key, which may be the present one.
  Visit first_visit(const Key& key, Visit visit) {
    const auto [number, is_new] = visited_.insert(key);
    return is_new ? visits_.emplace_back(visit) : visits_[number];
  }

  /// Whether two nodes are at one place, as seen from the cell that has the first.
  bool coincide(Index cell, Index a, Index b) const {
    const Index* nodes = file_.nodes(element(cell));
    const double size = norm(file_.points[nodes[1]] - file_.points[nodes[0]]);
    return norm(file_.points[a] - file_.points[b]) <= 1e-7 * size;
  }

  void check_for_triangles(Index cell, const Key& face) const {
    for (int omitted = 0; face[3] != none && omitted < 4; ++omitted) {
      Key triangle = face;
      triangle[omitted] = none;
      if (topology_.faces.find(sorted(triangle)).size > 0)
        file_.fail(element(cell),
                   "has a quadrilateral face that meets two triangles, so the mesh is "
                   "not conforming. " +
                       file_.advice.mixed_faces);
    }
  }

  void check_vertex(Index cell, Index node) {
    if (is_first_in_box_[node]) return;
    const Point<3> scaled =
        (file_.points[node] - topology_.lower) / norm(topology_.upper - topology_.lower);
    const Visit first = first_visit(grid_box(scaled, 1 << 28, none), {cell, node});
    is_first_in_box_[node] = first.node == node;
    if (first.node == node || !coincide(cell, node, first.node)) return;
    if (piece(cell) != piece(first.cell))
      file_.fail(element(cell),
                 fmt::format("touches element {} at {}, but they share no node there. {}",
                             file_.label(element(first.cell)), place(node), file_.advice.touch));
    crack_ = node;
  }

  /// Two edges that leave a vertex in the same direction must also end together.
  void check_edge(Index cell, Index from, Index to) {
    const Point<3> edge = file_.points[to] - file_.points[from];
    const Visit first = first_visit(grid_box(edge / norm(edge), 1 << 22, from), {cell, to});
    if (!coincide(cell, to, first.node))
      file_.fail(element(cell),
                 fmt::format("and element {} share only part of an edge from {}, so a node hangs. "
                             "Save a conforming mesh, and refine it locally in sumac.",
                             file_.label(element(first.cell)), place(from)));
  }

  const MeshFile& file_;
  const Topology& topology_;
  std::vector<Index> parents_;  ///< A forest with one tree of cells for each connected piece.
  std::vector<bool> is_first_in_box_;  ///< By node. A first one needs no second look-up.
  KeyTable visited_;
  std::vector<Visit> visits_;
  Index crack_ = none;
};

}  // namespace

std::vector<std::string> check_conformity(const MeshFile& file, const Topology& topology) {
  return ConformityCheck(file, topology).run();
}

}  // namespace sumac::detail::reader
