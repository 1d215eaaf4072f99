#include "root_mesh.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "cell_polynomial.h"
#include "entity_table.h"
#include "reference_entities.h"
#include "signed_classes.h"
#include "simplex_map.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Gives each of `n_members` the tag of its group, 0 for none, or an unused tag for a combination.
/// Groups without members are dropped, so that naming one is an error and not a silent no-op.
std::vector<int> assign_labels(const std::vector<CoarseMesh::Group>& given, std::size_t n_members,
                               std::vector<Group>& groups) {
  // Combinations of groups form a tree, in which each group that a member joins is one step.
  struct Combination {
    std::size_t n_groups;
    int last_tag;
    std::optional<int> label;
  };
  std::vector<Combination> combinations{{0, 0, 0}};
  std::vector<std::uint32_t> combination_of(n_members);
  std::set<int> tags;
  for (const auto& group : given) {
    tags.insert(group.tag);
    std::map<std::uint32_t, std::uint32_t> extended;
    for (const auto member : group.members) {
      const auto [next, is_new] = extended.try_emplace(combination_of[member], combinations.size());
      if (is_new) combinations.push_back({combinations[next->first].n_groups + 1, group.tag, {}});
      combination_of[member] = next->second;
    }
  }

  std::vector<int> labels(n_members);
  int unused = 0;
  for (std::size_t member = 0; member < n_members; ++member) {
    auto& [n_groups, last_tag, label] = combinations[combination_of[member]];
    if (!label && n_groups > 1) {
      do ++unused;
      while (tags.count(unused) > 0);
    }
    if (!label) label = n_groups > 1 ? unused : last_tag;
    labels[member] = *label;
  }

  for (const auto& group : given) {
    std::set<int> used;
    for (const auto member : group.members) used.insert(labels[member]);
    if (!used.empty()) groups.push_back({group.tag, group.name, {used.begin(), used.end()}});
  }
  return labels;
}

/// Spreads the labels of `mesh.faces` to [cell][face], and marks the faces that two cells share.
/// Those cells are joined in `parts`.
std::vector<int> labels_by_cell(const CoarseMesh& mesh, const std::vector<int>& labels,
                                const std::vector<Root>& cells,
                                const std::vector<std::uint32_t>& vertex_numbers,
                                SignedClasses& parts) {
  const int dim = mesh.dim;
  const ReferenceEntities reference{mesh.cell()};
  const int n_faces = mesh.cell().n_faces();
  const int n_corners = mesh.cell().face().n_vertices();
  EntityTable faces(cells.size(), dim);
  std::vector<int> label_of_face;
  for (std::size_t face = 0; face < labels.size(); ++face) {
    Corners corners{no_vertex, no_vertex, no_vertex, no_vertex};
    for (int v = 0; v < n_corners; ++v)
      corners[v] = vertex_numbers[mesh.faces[face * n_corners + v]];
    if (faces.insert(sorted(corners)) == label_of_face.size())
      label_of_face.push_back(labels[face]);
  }

  std::vector<std::uint32_t> numbers;
  numbers.reserve(cells.size() * n_faces);
  for (const Root& cell : cells)
    for (int face = 0; face < n_faces; ++face)
      numbers.push_back(
          faces.insert(sorted(reference.corners(cell.vertices.data(), reference.of_face(face)))));
  label_of_face.resize(faces.size());
  std::vector<std::uint32_t> last_cell(faces.size(), EntityTable::none);
  auto number = numbers.begin();
  for (std::uint32_t cell = 0; cell < cells.size(); ++cell)
    for (int face = 0; face < n_faces; ++face, ++number) {
      const std::uint32_t neighbor = std::exchange(last_cell[*number], cell);
      if (neighbor == EntityTable::none) continue;
      if (neighbor == cell || label_of_face[*number] == inner_label)
        throw InputError("A face of the mesh has more than two sides.");
      label_of_face[*number] = inner_label;
      parts.join(cell, neighbor, false);
    }
  std::vector<int> result(numbers.size());
  number = numbers.begin();
  for (const Root& cell : cells)
    for (int face = 0; face < n_faces; ++face)
      result[std::size_t{cell.source} * n_faces + face] = label_of_face[*number++];
  return result;
}

/// The source's number for a node of a root that was not split.
int node_in_source(const ReferenceCell& cell, const Root& root, int degree, int node) {
  if (cell.is_simplex()) {
    const LatticePoint point = lattice_point(cell.dim, degree, node);
    LatticePoint turned = point;
    for (int d = 0; d < cell.dim; ++d) turned[1 + root.axis[d]] = point[1 + d];
    return simplex_node(cell.dim, turned);
  }
  const auto place = grid_place(node, degree + 1);
  int result = 0;
  for (int d = 0; d < cell.dim; ++d)
    result += (root.start[d] == 1 ? degree - place[d] : place[d]) * power(degree + 1, root.axis[d]);
  return result;
}

}  // namespace

RootMesh::RootMesh(CoarseMesh mesh, std::vector<PeriodicPair> pairs,
                   const RootArrangement* arrangement)
    : source(std::move(mesh)), periodic_pairs(std::move(pairs)), notes(source.notes) {
  const int dim = source.dim;
  std::vector<std::uint32_t> vertex_numbers;
  roots = roots_of_cells(source, arrangement ? arrangement->cells : cells_along_curve(source),
                         vertex_numbers);
  vertices_.resize(source.vertices.size());
  for (std::size_t v = 0; v < vertex_numbers.size(); ++v)
    if (vertex_numbers[v] != no_vertex)
      std::copy_n(&source.vertices[v * dim], dim, &vertices_[std::size_t{vertex_numbers[v]} * dim]);
  cell_labels = assign_labels(source.materials, roots.size(), materials);
  SignedClasses parts(roots.size());
  face_labels =
      labels_by_cell(source,
                     assign_labels(source.boundaries,
                                   source.faces.size() / cell().face().n_vertices(), boundaries),
                     roots, vertex_numbers, parts);
  cell_parts.resize(roots.size());
  for (std::size_t root = 0; root < roots.size(); ++root) {
    const std::size_t first = parts.find(root).first;
    cell_parts[roots[root].source] = first == root ? n_parts++ : part(first);
  }
  if (arrangement)
    repeat_axes(*arrangement);
  else
    choose_axes();
  if (roots.size() > cell_labels.size())
    notes.push_back(
        fmt::format("The edges of this mesh cannot be given consistent directions, so each cell "
                    "was split into {}.",
                    1 << dim));
  drop_periodic_faces_from_groups();
  if (!source.node_groups.empty()) find_node_groups_in_roots();
}

void RootMesh::choose_axes() {
  if (cell().is_simplex() && source.dim == 3) choose_diagonals(vertices_, roots);
  if (orient_and_link()) return;
  roots = split_cells(source.dim, roots);
  orient_and_link();
}

// Orienting roots that agree already changes none of them.
void RootMesh::repeat_axes(const RootArrangement& given) {
  if (given.axes.size() > roots.size() * source.dim) roots = split_cells(source.dim, roots);
  turn_roots(cell(), given.axes, roots);
  if (!orient_and_link() || !(arrangement() == given))
    throw InputError("Its cells disagree on the directions of their edges.");
}

bool RootMesh::orient_and_link() {
  std::vector<VertexImages> images;
  images.reserve(periodic_pairs.size());
  for (PeriodicPair& pair : periodic_pairs) images.push_back(match_vertices(*this, pair));
  if (!cell().is_simplex() && !orient(source.dim, roots, images)) return false;
  links = link_faces(*this, images);
  return true;
}

void RootMesh::drop_periodic_faces_from_groups() {
  std::set<int> periodic;
  for (const auto& [face, link] : links) periodic.insert(boundary_label(link.root, link.face));
  std::vector<Group> kept;
  for (const auto& [tag, name, labels] : boundaries) {
    Group rest{tag, name, {}};
    std::set_difference(labels.begin(), labels.end(), periodic.begin(), periodic.end(),
                        std::back_inserter(rest.labels));
    if (!rest.labels.empty()) kept.push_back(rest);
  }
  boundaries = kept;
}

void RootMesh::find_node_groups_in_roots() {
  // A cell of the source is one root, or as many as it has children.
  const std::size_t n_per_cell = roots.size() / cell_labels.size();
  std::vector<std::uint32_t> trees(roots.size());
  for (std::uint32_t tree = 0; tree < roots.size(); ++tree) trees[roots[tree].number] = tree;

  const EntitySets sets(cell());
  for (const auto& [tag, name, parts] : source.node_groups) {
    for (const auto& part : parts)
      for (std::size_t k = 0; k < n_per_cell; ++k) {
        const std::uint32_t tree = trees[part.cell * n_per_cell + k];
        VertexSet on_part = 0;
        for (int v = 0; v < cell().n_vertices(); ++v) {
          const Point<3> xi = roots[tree].in_source(reference_vertex(cell(), v));
          if ((sets.vertices_around(xi) & ~part.vertices) == 0) on_part |= 1 << v;
        }
        if (on_part != 0)
          node_group_members.push_back({{0, tree, 0},
                                        sets.spanned_by(on_part),
                                        static_cast<std::uint32_t>(node_groups.size())});
      }
    node_groups.push_back({tag, name, {}});
  }
}

Point<3> RootMesh::point(std::size_t root, const Point<3>& xi) const {
  const int dim = source.dim;
  const int degree = geometry_degree();
  const std::size_t n_nodes = cell().n_nodes(degree);
  const std::size_t first = roots[root].source * n_nodes;
  std::array<double, 24> corners{};
  for (std::size_t v = 0; degree == 1 && v < n_nodes; ++v)
    std::copy_n(&source.vertices[std::size_t{source.cells[first + v]} * dim], dim,
                &corners[v * dim]);
  const double* nodes = degree == 1 ? corners.data() : &source.curved_nodes[first * dim];
  if (!cell().is_simplex()) return CellPolynomial{dim, degree, nodes}(roots[root].in_source(xi));
  Point<3> x{};
  SimplexMap(dim, degree, {roots[root].in_source(xi)}).write_points(nodes, x.entries);
  return x;
}

Point<3> RootMesh::vertex(std::size_t root, int v) const {
  return point(root, reference_vertex(cell(), v));
}

void RootMesh::append_nodes(std::size_t root, std::vector<double>& coordinates) const {
  const int dim = source.dim;
  const int degree = geometry_degree();
  const int n_nodes = cell().n_nodes(degree);
  const bool is_split = roots.size() > cell_labels.size();
  for (int node = 0; node < n_nodes; ++node) {
    if (is_split) {
      const auto [i, j, k] = grid_place(node, degree + 1);
      const Point<3> x = point(root, Point<3>{1.0 * i, 1.0 * j, 1.0 * k} / (1.0 * degree));
      for (int d = 0; d < dim; ++d) coordinates.push_back(x[d]);
      continue;
    }
    const Root& r = roots[root];
    const double* x = degree == 1 ? &vertices_[std::size_t{r.vertices[node]} * dim]
                                  : &source.curved_nodes[(std::size_t{r.source} * n_nodes +
                                                          node_in_source(cell(), r, degree, node)) *
                                                         dim];
    for (int d = 0; d < dim; ++d) coordinates.push_back(x[d]);
  }
}

int RootMesh::boundary_label(std::size_t root, int face) const {
  const Root& r = roots[root];
  const int* labels = &face_labels[std::size_t{r.source} * cell().n_faces()];
  if (cell().is_simplex()) return labels[face == 0 ? 0 : 1 + r.axis[face - 1]];
  const double side = (face % 2 == 0 ? r.start : r.end)[face / 2];
  if (side != 0 && side != 1) return inner_label;
  return labels[2 * r.axis[face / 2] + (side == 1)];
}

std::set<int> RootMesh::boundary_labels(const std::string& group) const {
  std::set<int> labels;
  for (const Group* found : find_groups(boundaries, group, "boundary group"))
    labels.insert(found->labels.begin(), found->labels.end());
  return labels;
}

}  // namespace sumac::detail
