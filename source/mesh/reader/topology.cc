#include "mesh/reader/topology.h"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/reader/jacobian_check.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail::reader {

namespace {

/// The vertex of `part` with the lowest node, on which all elements that share it agree.
int first_vertex(const ElementShape& shape, const Index* nodes, Mask part) {
  int first = -1;
  for (int v = 0; v < shape.n_vertices(); ++v)
    if (contains(part, shape.vertices[v]) && (first < 0 || nodes[v] < nodes[first])) first = v;
  return first;
}

/// A key from an element's lowest vertex and its neighbors. Two elements that share it are the
/// same, or else they overlap.
Key corner_key(const ElementShape& shape, const Index* nodes) {
  const int v = first_vertex(shape, nodes, shape.whole());
  Key key{nodes[v], none, none, none};
  for (int d = 0; d < shape.dim; ++d) key[d + 1] = nodes[shape.neighbors[v][d]];
  return sorted(key);
}

/// On which side of its face a right-handed element lies.
bool side_of(const ElementShape& shape, const Index* nodes, Mask face) {
  const auto& neighbors = shape.neighbors[first_vertex(shape, nodes, face)];
  int inward = 0;
  while (contains(face, shape.vertices[neighbors[inward]])) ++inward;
  if (shape.dim == 2) return inward == 1;
  return nodes[neighbors[(inward + 1) % 3]] < nodes[neighbors[(inward + 2) % 3]];
}

bool is_inverted(const MeshFile& file, const Element& element) {
  const ElementShape& shape = element.shape();
  const Index* nodes = file.nodes(element);
  int n_negative = 0;
  for (int v = 0; v < shape.n_vertices(); ++v) {
    if (std::count(nodes, nodes + v, nodes[v]) > 0)
      file.fail(element,
                "is collapsed: it has the same node at two corners. Mesh that region with "
                "triangles, tetrahedra or prisms in place of collapsed cells.");
    std::array<Point<3>, 3> edges{};
    for (int d = 0; d < shape.dim; ++d)
      edges[d] = file.points[nodes[shape.neighbors[v][d]]] - file.points[nodes[v]];
    const double jacobian = scaled_jacobian(shape.dim, edges);
    n_negative += jacobian < 0;
    if (jacobian == 0 || (n_negative != 0 && n_negative != v + 1))
      file.fail(element, "is flat, twisted or not convex: its Jacobian vanishes or changes sign. " +
                             file.advice.twisted);
  }
  return n_negative > 0;
}

[[noreturn]] void fail_as_overlapping(const MeshFile& file, const Element& a, const Element& b) {
  file.fail(a,
            fmt::format("overlaps element {}: the mesh is folded, or a region is meshed twice. {}",
                        file.label(b), file.advice.overlap));
}

}  // namespace

Topology::Topology(const MeshFile& file) {
  for (const Element& element : file.elements) dim = std::max(dim, element.shape().dim);
  if (dim < 2) file.fail("The file has no 2D or 3D elements. " + file.advice.no_cells);
  find_bounds(file);
  find_cells(file);
  find_faces(file);
}

void Topology::find_bounds(const MeshFile& file) {
  lower = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  upper = -lower;
  for (const Element& element : file.elements)
    for (int n = 0; element.shape().dim == dim && n < element.type->n_nodes; ++n)
      for (int d = 0; d < 3; ++d) {
        const double x = file.points[file.nodes(element)[n]][d];
        lower[d] = std::min(lower[d], x);
        upper[d] = std::max(upper[d], x);
      }
  if (dim == 2 && upper[2] - lower[2] > 1e-8 * norm(upper - lower))
    file.fail(fmt::format(
        "The mesh has only 2D elements, but z runs from {:g} to {:g}. A 2D mesh must be parallel "
        "to the xy plane. {}",
        lower[2], upper[2], file.advice.not_flat));
}

void Topology::find_cells(const MeshFile& file) {
  const std::vector<Element>& elements = file.elements;
  const SortedKeys corners(file.points.size(), [&](const auto& add) {
    for (Index e = 0; e < elements.size(); ++e)
      if (const ElementShape& shape = elements[e].shape(); shape.dim == dim)
        add(corner_key(shape, file.nodes(elements[e])), e);
  });
  // Until an element has its cell, this holds the first element with the same corner.
  reserve_huge(cell_of_element, elements.size());
  cell_of_element.assign(elements.size(), none);
  corners.for_each_run([&](SortedKeys::Run run) {
    for (std::size_t i = 0; i < run.size; ++i) cell_of_element[run[i]] = run[0];
  });

  reserve_huge(cells, elements.size());
  for (Index e = 0; e < elements.size(); ++e) {
    const Index first = cell_of_element[e];
    if (first == none) continue;
    const Element& element = elements[e];
    const bool inverted = is_inverted(file, element);
    if (first == e) {
      cell_of_element[e] = cells.size();
      cells.push_back({&element, inverted});
      continue;
    }
    // Equal elements are one cell. MSH 2 repeats an element for each group that it is in, and an
    // Abaqus file may lay a second element over the first to give it another section.
    const Index* nodes = file.nodes(element);
    if (elements[first].type != element.type ||
        !std::is_permutation(nodes, nodes + element.shape().n_vertices(),
                             file.nodes(elements[first])))
      fail_as_overlapping(file, element, elements[first]);
    cell_of_element[e] = cell_of_element[first];
  }
}

void Topology::find_faces(const MeshFile& file) {
  faces = SortedKeys(file.points.size(), [&](const auto& add) {
    for (Index cell = 0; cell < cells.size(); ++cell) {
      const ElementShape& shape = cells[cell].element->shape();
      const Index* nodes = file.nodes(*cells[cell].element);
      for (int f = 0; f < shape.n_faces(); ++f) {
        // This tells a cell that is merely listed in mirrored order from one that is folded over.
        const bool side = side_of(shape, nodes, shape.face(f)) != cells[cell].inverted;
        add(key_of(shape, nodes, shape.face(f)), Face::of(cell, f, side).code);
      }
    }
  });
  faces.for_each_run([&](SortedKeys::Run run) {
    if (run.size == 1) exterior_faces.push_back({run[0]});
    for (std::size_t i = 1; i < run.size; ++i)
      for (std::size_t j = 0; j < i; ++j)
        if (const Face a{run[i]}, b{run[j]}; a.side() == b.side())
          fail_as_overlapping(file, *cells[a.cell()].element, *cells[b.cell()].element);
  });
  std::sort(exterior_faces.begin(), exterior_faces.end(),
            [](Face a, Face b) { return a.code < b.code; });
}

}  // namespace sumac::detail::reader
