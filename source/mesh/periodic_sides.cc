#include "periodic_sides.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reference_entities.h"
#include "root_mesh.h"
#include "sumac/base/detail/simplex.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// How far a point may be from its image, as a share of the shortest edge on the side.
constexpr double match_tolerance = 1e-6;

[[noreturn]] void refuse_pair(const PeriodicPair& pair, const std::string& reason) {
  throw InputError(fmt::format(
      "\"{}\" and \"{}\" cannot be periodic: {}. One must be a translate of the other, face by "
      "face. In Gmsh, Periodic Curve or Periodic Surface meshes them so.",
      pair.group, pair.partner, reason));
}

std::vector<RootFace> faces_of_group(const RootMesh& mesh, const std::string& name) {
  const std::set<int> labels = mesh.boundary_labels(name);
  std::vector<RootFace> faces;
  for (std::uint32_t root = 0; root < mesh.roots.size(); ++root)
    for (int face = 0; face < mesh.cell().n_faces(); ++face)
      if (labels.count(mesh.boundary_label(root, face)) > 0) faces.emplace_back(root, face);
  return faces;
}

struct SideVertices {
  SideVertices(const RootMesh& mesh, const std::string& name) {
    for (const auto& [root, face] : faces_of_group(mesh, name)) {
      Point<3> first{};
      for (int i = 0; i < mesh.cell().face().n_vertices(); ++i) {
        const int v = mesh.cell().face_node(1, face, i);
        const Point<3> x = points[mesh.roots[root].vertices[v]] = mesh.vertex(root, v);
        if (i == 0)
          first = x;
        else
          shortest_edge = std::min(shortest_edge, norm(x - first));
      }
    }
    for (const auto& entry : points) centroid += entry.second / static_cast<double>(points.size());
  }

  std::map<std::uint32_t, Point<3>> points;
  Point<3> centroid{};
  double shortest_edge = HUGE_VAL;
};

/// Equally spaced points that determine a polynomial of `degree` on a reference face.
std::vector<Point<3>> face_samples(const ReferenceCell& face, int degree) {
  if (face.is_simplex()) return simplex_nodes(face.dim, degree);
  std::vector<double> points(degree + 1);
  for (int i = 0; i <= degree; ++i) points[i] = 1.0 * i / degree;
  return grid_points(face.dim, points);
}

/// Whether a face is a translate of its partner. Curved faces may differ although their corners
/// agree.
bool has_the_same_shape(const RootMesh& mesh, const RootFace& from, const Link& to,
                        const Point<3>& shift) {
  const ReferenceCell cell = mesh.cell();
  std::array<int, 4> vertices{};
  for (int i = 0; i < cell.face().n_vertices(); ++i)
    vertices[i] = cell.face_node(1, from.second, i);
  // In either family, axis d of a face leads from its vertex 0 to its vertex 1 + d.
  const auto point = [&](std::uint32_t root, const std::array<int, 4>& corners, const Point<3>& s) {
    const Point<3> origin = reference_vertex(cell, corners[0]);
    Point<3> xi = origin;
    for (int d = 0; d < cell.dim - 1; ++d)
      xi += s[d] * (reference_vertex(cell, corners[1 + d]) - origin);
    return mesh.point(root, xi);
  };
  const auto samples = face_samples(cell.face(), mesh.geometry_degree());
  const double size =
      norm(point(from.first, vertices, samples.back()) - point(from.first, vertices, {}));
  return std::all_of(samples.begin(), samples.end(), [&](const Point<3>& s) {
    return norm(point(from.first, vertices, s) + shift - point(to.root, to.vertices, s)) <=
           2 * match_tolerance * size;
  });
}

}  // namespace

VertexImages match_vertices(const RootMesh& mesh, PeriodicPair& pair) {
  const SideVertices from(mesh, pair.group);
  const SideVertices to(mesh, pair.partner);
  if (from.points.size() != to.points.size())
    refuse_pair(pair,
                fmt::format("they have {} and {} vertices", from.points.size(), to.points.size()));
  pair.shift = to.centroid - from.centroid;
  const double tolerance = match_tolerance * from.shortest_edge;
  if (norm(pair.shift) <= tolerance) refuse_pair(pair, "they are in the same place");

  // Few points of a mesh have the same height along an irrational direction.
  const Point<3> up = Point<3>{1, std::sqrt(2.0), std::sqrt(5.0)} / std::sqrt(8.0);
  std::multimap<double, std::uint32_t> by_height;
  for (const auto& [vertex, x] : to.points) by_height.emplace(dot(x, up), vertex);

  VertexImages images;
  for (const auto& [vertex, x] : from.points) {
    const Point<3> image = x + pair.shift;
    const auto last = by_height.upper_bound(dot(image, up) + tolerance);
    for (auto near = by_height.lower_bound(dot(image, up) - tolerance); near != last; ++near)
      if (norm(to.points.at(near->second) - image) <= tolerance) images[vertex] = near->second;
    if (images.count(vertex) == 0)
      refuse_pair(pair, fmt::format("the vertex at {} has no counterpart",
                                    describe_point(mesh.source.dim, x.entries)));
  }
  return images;
}

std::map<RootFace, Link> link_faces(const RootMesh& mesh, const std::vector<VertexImages>& images) {
  const ReferenceCell cell = mesh.cell();
  using FaceVertices = std::vector<std::uint32_t>;
  const auto vertices_of = [&](const RootFace& face) {
    FaceVertices corners;
    for (int i = 0; i < cell.face().n_vertices(); ++i)
      corners.push_back(mesh.roots[face.first].vertices[cell.face_node(1, face.second, i)]);
    return corners;
  };

  std::map<RootFace, Link> links;
  for (std::size_t p = 0; p < images.size(); ++p) {
    const PeriodicPair& pair = mesh.periodic_pairs[p];
    std::map<std::set<std::uint32_t>, RootFace> partners;
    for (const RootFace& face : faces_of_group(mesh, pair.partner)) {
      const FaceVertices corners = vertices_of(face);
      partners[{corners.begin(), corners.end()}] = face;
    }
    const auto link = [&](const RootFace& face, const FaceVertices& corners) {
      const auto found = partners.find({corners.begin(), corners.end()});
      if (found == partners.end() || links.count(found->second) + links.count(face) > 0)
        return false;
      const RootFace other = found->second;
      Link& there = links[face] = {other.first, other.second, {}, p};
      Link& back = links[other] = {face.first, face.second, {}, p};
      const FaceVertices theirs = vertices_of(other);
      for (int i = 0; i < cell.face().n_vertices(); ++i) {
        const int j = std::find(theirs.begin(), theirs.end(), corners[i]) - theirs.begin();
        there.vertices[i] = cell.face_node(1, other.second, j);
        back.vertices[j] = cell.face_node(1, face.second, i);
      }
      return true;
    };

    const auto faces = faces_of_group(mesh, pair.group);
    if (faces.size() != partners.size()) refuse_pair(pair, "their numbers of faces differ");
    for (const RootFace& face : faces) {
      FaceVertices corners = vertices_of(face);
      for (std::uint32_t& vertex : corners) vertex = images[p].at(vertex);
      if (!link(face, corners) || !has_the_same_shape(mesh, face, links[face], pair.shift))
        refuse_pair(
            pair,
            fmt::format(
                "a face of the cell around {} has no free counterpart",
                describe_point(cell.dim, mesh.point(face.first, reference_center(cell)).entries)));
    }
  }
  return links;
}

}  // namespace sumac::detail
