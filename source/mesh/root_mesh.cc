#include "root_mesh.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sumac/base/detail/polynomials.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Gives each of `n_members` the tag of its group, 0 for none, or an unused tag for a combination.
/// Groups without members are dropped, so that naming one is an error and not a silent no-op.
std::vector<int> assign_labels(const std::vector<CoarseMesh::Group>& given, std::size_t n_members,
                               std::vector<Group>& groups) {
  std::vector<std::vector<int>> tags_of(n_members);
  std::map<std::vector<int>, int> label_of{{{}, 0}};
  for (const auto& group : given) {
    label_of[{group.tag}] = group.tag;
    for (const auto member : group.members) tags_of[member].push_back(group.tag);
  }

  std::vector<int> labels;
  int unused = 0;
  for (const auto& tags : tags_of) {
    if (label_of.count(tags) == 0) {
      do ++unused;
      while (label_of.count({unused}) > 0);
      label_of[tags] = unused;
    }
    labels.push_back(label_of[tags]);
  }

  for (const auto& group : given) {
    std::set<int> used;
    for (const auto member : group.members) used.insert(labels[member]);
    if (!used.empty()) groups.push_back({group.tag, group.name, {used.begin(), used.end()}});
  }
  return labels;
}

/// Spreads the labels of `mesh.faces` to [cell][face].
std::vector<int> labels_by_cell(const CoarseMesh& mesh, const std::vector<int>& labels) {
  using Corners = std::array<std::uint32_t, 4>;
  const int n_corners = 1 << (mesh.dim - 1);
  const auto sorted = [&](const std::uint32_t* vertices, const std::vector<int>& picked) {
    Corners corners{};
    for (int v = 0; v < n_corners; ++v) corners[v] = vertices[picked[v]];
    std::sort(corners.begin(), corners.end());
    return corners;
  };
  std::map<Corners, int> label_of;
  for (std::size_t face = 0; face < labels.size(); ++face)
    label_of[sorted(&mesh.faces[face * n_corners], {0, 1, 2, 3})] = labels[face];

  const std::size_t n_cells = mesh.cells.size() >> mesh.dim;
  std::vector<int> result(n_cells * 2 * mesh.dim);
  for (int face = 0; face < 2 * mesh.dim; ++face) {
    const auto picked = face_indices(mesh.dim, 2, face);
    for (std::size_t cell = 0; cell < n_cells; ++cell) {
      const auto found = label_of.find(sorted(&mesh.cells[cell << mesh.dim], picked));
      if (found != label_of.end()) result[cell * 2 * mesh.dim + face] = found->second;
    }
  }
  return result;
}

/// Exact at both ends, and where the ends agree, so that the cells of a box stay exactly Cartesian.
double linear(const double* x, double t) { return t == 1 ? x[1] : x[0] + t * (x[1] - x[0]); }

double quadratic(const double* x, double t) {
  return x[1] + (2 * t - 1) * ((t - 1) * (x[0] - x[1]) + t * (x[2] - x[1]));
}

/// Evaluates a polynomial from `n` values to a side, one direction after the other.
template <int n, class Values, class Along>
double interpolate(int dim, const Values& value, const Along& along, const Point<3>& xi) {
  std::array<double, n * n * n> values{};
  int count = power(n, dim);
  for (int i = 0; i < count; ++i) values[i] = value(i);
  for (int d = 0; d < dim; ++d) {
    count /= n;
    for (int i = 0; i < count; ++i) values[i] = along(&values[n * i], xi[d]);
  }
  return values[0];
}

}  // namespace

RootMesh::RootMesh(CoarseMesh mesh, std::vector<PeriodicPair> pairs)
    : source(std::move(mesh)),
      periodic_pairs(std::move(pairs)),
      roots(whole_cells(source)),
      notes(source.notes) {
  const int dim = source.dim;
  cell_labels = assign_labels(source.materials, roots.size(), materials);
  face_labels = labels_by_cell(
      source, assign_labels(source.boundaries, source.faces.size() >> (dim - 1), boundaries));
  if (!orient_and_link()) {
    roots = split_cells(source);
    orient_and_link();
    notes.push_back(
        fmt::format("The edges of this mesh cannot be given consistent directions, so each cell "
                    "was split into {}.",
                    1 << dim));
  }
  drop_periodic_faces_from_groups();
}

bool RootMesh::orient_and_link() {
  std::vector<VertexImages> images;
  images.reserve(periodic_pairs.size());
  for (PeriodicPair& pair : periodic_pairs) images.push_back(match_vertices(*this, pair));
  if (!orient(source.dim, roots, images)) return false;
  links = link_faces(*this, images);
  return true;
}

void RootMesh::drop_periodic_faces_from_groups() {
  std::set<int> periodic;
  for (const auto& [face, link] : links)
    if (link.is_periodic) periodic.insert(boundary_label(link.root, link.face));
  std::vector<Group> kept;
  for (const auto& [tag, name, labels] : boundaries) {
    Group rest{tag, name, {}};
    std::set_difference(labels.begin(), labels.end(), periodic.begin(), periodic.end(),
                        std::back_inserter(rest.labels));
    if (!rest.labels.empty()) kept.push_back(rest);
  }
  boundaries = kept;
}

Point<3> RootMesh::point(std::size_t root, const Point<3>& xi) const {
  const int dim = source.dim;
  const std::size_t cell = roots[root].source;
  const Point<3> in_source = roots[root].in_source(xi);
  Point<3> x{};
  for (int e = 0; e < dim; ++e) {
    const auto vertex = [&](int i) {
      return source.vertices[std::size_t{source.cells[(cell << dim) + i]} * dim + e];
    };
    const auto node = [&](int i) {
      return source.quadratic_nodes[(cell * power(3, dim) + i) * dim + e];
    };
    x[e] = geometry_degree() == 1 ? interpolate<2>(dim, vertex, linear, in_source)
                                  : interpolate<3>(dim, node, quadratic, in_source);
  }
  return x;
}

int RootMesh::boundary_label(std::size_t root, int face) const {
  const Root& r = roots[root];
  const double side = (face % 2 == 0 ? r.start : r.end)[face / 2];
  if (side != 0 && side != 1) return 0;
  return face_labels[(std::size_t{r.source} * source.dim + r.axis[face / 2]) * 2 + (side == 1)];
}

std::set<int> RootMesh::boundary_labels(const std::string& group) const {
  std::set<int> labels;
  for (const Group* found : find_groups(boundaries, group, "boundary group"))
    labels.insert(found->labels.begin(), found->labels.end());
  return labels;
}

}  // namespace sumac::detail
