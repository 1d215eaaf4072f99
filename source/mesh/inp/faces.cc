#include "mesh/inp/faces.h"

#include <algorithm>

#include "base/sort_unique.h"

namespace sumac::detail::reader::inp {

namespace {

void add(SortedKeys::Run sides, BoundaryPatch& patch) {
  if (sides.size == 1)
    patch.faces.push_back(sides[0]);
  else
    patch.has_rest = true;
}

}  // namespace

std::vector<Index> nodes_on(const Model& model, const Element& element, Mask part) {
  const Barycentric outside = ones_in(~part);
  std::vector<Index> nodes;
  const int n_nodes = model.kind(model.index_of(element)).positions.size();
  for (int n = 0; n < n_nodes; ++n)
    if (dot(element.type->nodes[n], outside) == 0) nodes.push_back(model.nodes(element)[n]);
  return nodes;
}

NodeParts parts_within(const Model& model, const Topology& topology, PartFinder& finder,
                       const std::vector<Index>& nodes) {
  const auto is_listed = [&](Index node) {
    return std::binary_search(nodes.begin(), nodes.end(), node);
  };
  NodeParts found;
  std::vector<Index> used;
  for (const Index cell : finder.cells_at(nodes)) {
    const Element& element = *topology.cells[cell].element;
    const ElementShape& shape = element.shape();
    Mask listed = 0;
    for (int v = 0; v < shape.n_vertices(); ++v)
      if (is_listed(model.nodes(element)[v])) listed |= shape.vertices[v];

    // The masks within `listed` descend, so a part comes before those on its boundary.
    const std::size_t first = found.parts.size();
    for (Mask mask = listed; mask != 0; mask = (mask - 1) & listed) {
      const auto misses = [&](Mask factor) { return (factor & mask) == 0; };
      const auto covers = [&](const Part& part) { return contains(part.mask, mask); };
      if (std::any_of(shape.factors.begin(), shape.factors.end(), misses) ||
          std::any_of(found.parts.begin() + first, found.parts.end(), covers))
        continue;
      const std::vector<Index> needed = nodes_on(model, element, mask);
      if (!std::all_of(needed.begin(), needed.end(), is_listed)) continue;
      found.parts.push_back({cell, mask});
      used.insert(used.end(), needed.begin(), needed.end());
    }
  }
  sort_unique(used);
  found.has_rest = used.size() < nodes.size();
  return found;
}

FaceFinder::FaceFinder(const Model& model, const Topology& topology)
    : model_(model), topology_(topology), is_on_boundary_(model.points.size()) {
  for (const Topology::Face face : topology.exterior_faces) {
    const std::vector<Index> nodes = nodes_of(face);
    faces_by_node_.emplace_back(*std::min_element(nodes.begin(), nodes.end()), face.code);
    for (const Index node : nodes) is_on_boundary_[node] = true;
  }
  std::sort(faces_by_node_.begin(), faces_by_node_.end());
}

std::vector<Index> FaceFinder::nodes_of(Topology::Face face) const {
  const Element& element = *topology_.cells[face.cell()].element;
  return nodes_on(model_, element, element.shape().face(face.number()));
}

SortedKeys::Run FaceFinder::find(Index element, Mask part) const {
  const Element& listed = model_.elements[element];
  return topology_.faces.find(key_of(listed.shape(), model_.nodes(listed), part));
}

SortedKeys::Run FaceFinder::faces_under(Index element) const {
  const ElementShape& shape = model_.elements[element].shape();
  return shape.dim == topology_.dim - 1 ? find(element, shape.whole()) : SortedKeys::Run{};
}

BoundaryPatch FaceFinder::of_elements(const std::vector<Index>& elements) const {
  BoundaryPatch patch;
  for (const Index element : elements)
    if (topology_.cell_of_element[element] == none) add(faces_under(element), patch);
  sort_unique(patch.faces);
  return patch;
}

BoundaryPatch FaceFinder::of_nodes(std::vector<Index> nodes) const {
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(),
                             [&](Index node) { return !is_on_boundary_[node]; }),
              nodes.end());
  sort_unique(nodes);
  const auto is_listed = [&](Index node) {
    return std::binary_search(nodes.begin(), nodes.end(), node);
  };
  BoundaryPatch patch;
  std::vector<Index> used;
  for (const Index node : nodes)
    for (auto entry = std::lower_bound(faces_by_node_.begin(), faces_by_node_.end(),
                                       std::pair{node, Index{0}});
         entry != faces_by_node_.end() && entry->first == node; ++entry) {
      const std::vector<Index> needed = nodes_of({entry->second});
      if (!std::all_of(needed.begin(), needed.end(), is_listed)) continue;
      patch.faces.push_back(entry->second);
      used.insert(used.end(), needed.begin(), needed.end());
    }
  sort_unique(patch.faces);
  sort_unique(used);
  patch.has_rest = used.size() < nodes.size();
  return patch;
}

BoundaryPatch FaceFinder::of_surface(const Surface& surface) const {
  if (surface.is_skipped) return {{}, true};
  BoundaryPatch patch = of_nodes(surface.nodes);
  patch.has_rest = patch.has_rest || surface.has_unknown_sides;
  for (const auto [element, part] : surface.sides) {
    const ElementShape& shape = model_.elements[element].shape();
    const bool is_cell = shape.dim == topology_.dim;
    if (part == Surface::free_faces && is_cell) {
      for (int f = 0; f < shape.n_faces(); ++f)
        if (const SortedKeys::Run sides = find(element, shape.face(f)); sides.size == 1)
          add(sides, patch);
    } else if (part == Surface::free_faces || part == shape.whole()) {
      add(faces_under(element), patch);
    } else {
      add(is_cell ? find(element, part) : SortedKeys::Run{}, patch);
    }
  }
  sort_unique(patch.faces);
  return patch;
}

}  // namespace sumac::detail::reader::inp
