#include "mesh/reader/builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/sort_unique.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail::reader {

Builder::Builder(const MeshFile& file, const Topology& topology, Simplices simplices)
    : file_(file), topology_(topology), vertex_of_node_(file.points.size(), none) {
  bool is_any_curved = false;
  int order = 1;
  for (const Topology::Cell& cell : topology_.cells) {
    const ElementType& type = *cell.element->type;
    split_ = split_ || !type.shape.is_hypercube();
    only_simplices_ = only_simplices_ && type.shape.is_simplex();
    is_any_curved = is_any_curved || is_curved(file, *cell.element);
    order = std::max(order, type.order);
  }
  mesh_.dim = topology_.dim;
  mesh_.geometry_degree = is_any_curved ? order : 1;
  if (split_ && simplices == Simplices::keep) {
    if (!only_simplices_) refuse_to_keep();
    mesh_.family = CellFamily::simplex;
    split_ = false;
  }
  add_cells();
  mesh_.notes = check_conformity(file, topology);
  const int dim = mesh_.dim;
  if (split_)
    note(fmt::format("The mesh has {}, so its {} elements were split into {} {}.{}",
                     dim == 2 ? "triangles" : "tetrahedra or prisms", topology_.cells.size(),
                     n_cells(), dim == 2 ? "quadrilaterals" : "hexahedra",
                     only_simplices_ ? " To keep them, set \"simplices = keep\" in [mesh], or pass "
                                       "Simplices::keep to Mesh::read."
                                     : ""));
}

void Builder::refuse_to_keep() const {
  std::map<std::string, const Element*> examples;  // By shape.
  for (const Topology::Cell& cell : topology_.cells)
    examples.emplace(cell.element->shape().name, cell.element);
  const Element& first = *examples.begin()->second;
  std::string kinds = fmt::format("is a {}", first.shape().name);
  for (const auto& [shape, element] : examples)
    if (element != &first)
      kinds += fmt::format(", and element {} is a {}", file_.label(*element), shape);
  file_.fail(first,
             fmt::format("{}, but a mixed mesh cannot be kept, nor one with prisms. Leave out "
                         "\"simplices = keep\" or Simplices::keep to split every element, or {}",
                         kinds,
                         fmt::format(fmt::runtime(file_.advice.only_simplices),
                                     topology_.dim == 2 ? "triangles" : "tetrahedra")));
}

const std::vector<Child>& Builder::children(const Topology::Cell& cell) {
  const ElementType& type = *cell.element->type;
  std::vector<Child>& children = children_[{type.code, cell.inverted}];
  if (children.empty()) children = subdivide(type, split_, cell.inverted);
  return children;
}

void Builder::append(const Point<3>& point, std::vector<double>& coordinates) const {
  coordinates.insert(coordinates.end(), point.entries, point.entries + mesh_.dim);
}

/// Where the number of the vertex at the center of `part` is kept.
Index& Builder::vertex_at(const Element& element, Mask part) {
  const ElementShape& shape = element.shape();
  const auto corner = std::find(shape.vertices.begin(), shape.vertices.end(), part);
  if (corner != shape.vertices.end())
    return vertex_of_node_[file_.nodes(element)[corner - shape.vertices.begin()]];
  if (part == shape.whole()) return vertex_in_element_[part];
  const auto [number, is_new] = shared_parts_.insert(key_of(shape, file_.nodes(element), part));
  return is_new ? vertex_of_part_.emplace_back(none) : vertex_of_part_[number];
}

void Builder::add_cells() {
  std::size_t n = 0;
  for (const Topology::Cell& cell : topology_.cells)
    n += split_ ? cell.element->shape().n_vertices() : 1;
  const int degree = mesh_.geometry_degree;
  reserve_huge(mesh_.cells, n * mesh_.cell().n_vertices());
  first_cell_.reserve(topology_.cells.size() + 1);

  const JacobianCheck check(mesh_.cell(), degree);
  if (degree > 1) {
    refuse_mixed_orders();
    reserve_huge(mesh_.curved_nodes, n * mesh_.cell().n_nodes(degree) * mesh_.dim);
  }
  for (const Topology::Cell& cell : topology_.cells) {
    const Element& element = *cell.element;
    first_cell_.push_back(n_cells());
    vertex_in_element_.fill(none);
    // The topology has checked the corners of each element, and the children of a straight
    // simplex are affine images of fixed ones.
    const bool may_fold = degree > 1 || (split_ && !element.shape().is_simplex());
    for (const Child& child : children(cell)) {
      add_corners(element, child);
      if (may_fold) add_nodes(element, child, check);
    }
  }
  first_cell_.push_back(n_cells());
}

void Builder::refuse_mixed_orders() const {
  for (const Topology::Cell& cell : topology_.cells)
    if (const int order = cell.element->type->order; order != mesh_.geometry_degree)
      file_.fail(
          *cell.element,
          fmt::format("is of order {} in a curved mesh of order {}, which would leave gaps. {}",
                      order, mesh_.geometry_degree,
                      fmt::format(fmt::runtime(file_.advice.mixed_orders), mesh_.geometry_degree)));
}

void Builder::add_corners(const Element& element, const Child& child) {
  for (std::size_t c = 0; c < child.corners.size(); ++c) {
    Index& known = vertex_in_element_[child.corners[c]];
    if (known == none) {
      Index& vertex = vertex_at(element, child.corners[c]);
      if (vertex == none) {
        vertex = mesh_.vertices.size() / mesh_.dim;
        append(evaluate(file_, element, child.corner_weights[c]), mesh_.vertices);
      }
      known = vertex;
    }
    mesh_.cells.push_back(known);
  }
}

/// Checks the child's map, and stores its nodes if the mesh is curved.
void Builder::add_nodes(const Element& element, const Child& child, const JacobianCheck& check) {
  const bool curved = mesh_.geometry_degree > 1;
  points_.clear();
  for (const Weights& weights : curved ? child.node_weights : child.corner_weights) {
    points_.push_back(evaluate(file_, element, weights));
    if (curved) append(points_.back(), mesh_.curved_nodes);
  }
  if (!check.passes(points_))
    file_.fail(element, "is bent so far that it turns inside out. " + file_.advice.bent);
}

void Builder::add_material(int tag, const std::string& name, std::vector<Index> cells) {
  sort_unique(cells);
  std::vector<Index> members;
  for (const Index cell : cells)
    for (Index child = first_cell_[cell]; child < first_cell_[cell + 1]; ++child)
      members.push_back(child);
  mesh_.materials.push_back({tag, name, std::move(members)});
}

void Builder::add_boundary(int tag, const std::string& name, const std::vector<Index>& faces) {
  std::vector<Index> members;
  for (const Index face : faces) {
    const auto [entry, is_new] = face_ranges_.try_emplace(face, n_faces(), 0);
    auto& [begin, end] = entry->second;
    if (is_new) end = add_face({face});
    for (Index child = begin; child < end; ++child) members.push_back(child);
  }
  sort_unique(members);
  mesh_.boundaries.push_back({tag, name, std::move(members)});
}

bool Builder::has_boundary(const std::string& name) const {
  return std::any_of(mesh_.boundaries.begin(), mesh_.boundaries.end(), [&](const auto& group) {
    return group.name == name || std::to_string(group.tag) == name;
  });
}

void Builder::add_node_group(int tag, const std::string& name, const std::vector<Part>& parts) {
  auto& group = mesh_.node_groups.emplace_back(CoarseMesh::NodeGroup{tag, name, {}});
  for (const Part& part : parts) {
    Index cell = first_cell_[part.cell];
    for (const Child& child : children(topology_.cells[part.cell])) {
      std::uint8_t vertices = 0;
      for (std::size_t v = 0; v < child.corners.size(); ++v)
        if (contains(part.mask, child.corners[v])) vertices |= 1 << v;
      if (vertices != 0) group.parts.push_back({cell, vertices});
      ++cell;
    }
  }
}

/// Adds the children's faces that lie in an exterior face, and returns the new number of faces.
Index Builder::add_face(Topology::Face face) {
  const Index parent = face.cell();
  const Topology::Cell& cell = topology_.cells[parent];
  const Mask part = cell.element->shape().face(face.number());
  auto vertex = mesh_.cells.begin() + std::size_t{first_cell_[parent]} * mesh_.cell().n_vertices();
  for (const Child& child : children(cell))
    for (const Mask corner : child.corners) {
      if (contains(part, corner)) mesh_.faces.push_back(*vertex);
      ++vertex;
    }
  return n_faces();
}

}  // namespace sumac::detail::reader
