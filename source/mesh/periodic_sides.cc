#include "periodic_sides.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "root_mesh.h"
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
    for (int face = 0; face < 2 * mesh.source.dim; ++face)
      if (labels.count(mesh.boundary_label(root, face)) > 0) faces.emplace_back(root, face);
  return faces;
}

struct SideVertices {
  SideVertices(const RootMesh& mesh, const std::string& name) {
    const int dim = mesh.source.dim;
    const auto corners = grid_points(dim, {0, 1});
    for (const auto& [root, face] : faces_of_group(mesh, name)) {
      const auto on_face = face_indices(dim, 2, face);
      for (const int v : on_face) {
        const Point<3> x = points[mesh.roots[root].vertices[v]] = mesh.point(root, corners[v]);
        if (v == on_face[0]) continue;
        shortest_edge = std::min(shortest_edge, norm(x - mesh.point(root, corners[on_face[0]])));
      }
    }
    for (const auto& entry : points) centroid += entry.second / static_cast<double>(points.size());
  }

  std::map<std::uint32_t, Point<3>> points;
  Point<3> centroid{};
  double shortest_edge = HUGE_VAL;
};

/// Curved faces may differ although their corners agree.
bool has_the_same_shape(const RootMesh& mesh, const RootFace& from, const Link& to,
                        const Point<3>& shift) {
  const int dim = mesh.source.dim;
  const auto nodes = grid_points(dim, {0, 0.5, 1});
  const auto on_face = face_indices(dim, 3, from.second);
  const auto point = [&](int node) { return mesh.point(from.first, nodes[node]); };
  const double size = norm(point(on_face.back()) - point(on_face.front()));
  return std::all_of(on_face.begin(), on_face.end(), [&](int node) {
    const Point<3> image = mesh.point(to.root, to.carry(from.second, nodes[node], 1.0));
    return norm(point(node) + shift - image) <= 2 * match_tolerance * size;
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
  const int dim = mesh.source.dim;
  using FaceVertices = std::vector<std::uint32_t>;
  const auto vertices_of = [&](const RootFace& face) {
    FaceVertices corners;
    for (const int v : face_indices(dim, 2, face.second))
      corners.push_back(mesh.roots[face.first].vertices[v]);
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
      const bool swaps_axes = corners[1] != vertices_of(other)[1];
      links[face] = {other.first, other.second, swaps_axes, p};
      links[other] = {face.first, face.second, swaps_axes, p};
      return true;
    };

    const auto faces = faces_of_group(mesh, pair.group);
    if (faces.size() != partners.size()) refuse_pair(pair, "their numbers of faces differ");
    for (const RootFace& face : faces) {
      FaceVertices corners = vertices_of(face);
      for (std::uint32_t& vertex : corners) vertex = images[p].at(vertex);
      if (!link(face, corners) || !has_the_same_shape(mesh, face, links[face], pair.shift))
        refuse_pair(pair, fmt::format("a face of the cell around {} has no free counterpart",
                                      describe_point(
                                          dim, mesh.point(face.first, {0.5, 0.5, 0.5}).entries)));
    }
  }
  return links;
}

}  // namespace sumac::detail
