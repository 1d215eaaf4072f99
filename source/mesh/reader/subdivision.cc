#include "mesh/reader/subdivision.h"

#include <algorithm>
#include <optional>

namespace sumac::detail::reader {

namespace {

/// A factor has one to four coordinates, so this multiple of any center is made of whole numbers.
constexpr double center_scale = 12;

Barycentric scaled_center(const ElementShape& shape, Mask part) {
  Barycentric point{};
  for (const Mask factor : shape.factors) {
    const Barycentric ones = ones_in(part & factor);
    point += center_scale / dot(ones, ones) * ones;
  }
  return point;
}

/// The smallest part of the element that holds the point.
Mask part_at(const Barycentric& point) {
  Mask part = 0;
  for (int i = 0; i < max_coordinates; ++i)
    if (point[i] != 0) part |= 1U << i;
  return part;
}

/// An incomplete element lacks the centers of its squares and cubes. With m the mean of the edges'
/// midpoints and v that of the vertices, its polynomials put the center of a square at 2 m - v, and
/// that of a cube at 3 m - 2 v. This moves the weight of each center to those nodes.
void spread_missing_nodes(const ElementType& type, std::vector<double>& weights) {
  for (std::size_t center = type.n_nodes; center < weights.size(); ++center) {
    const Mask part = part_at(type.nodes[center]);
    const bool is_cube = type.shape.dim == 3 && part == type.shape.whole();
    const double of_midpoint = is_cube ? 0.25 : 0.5;
    for (int n = 0; n < type.n_nodes; ++n)
      if (contains(part, part_at(type.nodes[n])))
        weights[n] += (n < type.shape.n_vertices() ? -0.25 : of_midpoint) * weights[center];
  }
}

Weights shape_functions(const ElementType& type, const Barycentric& point) {
  std::vector<double> values(type.nodes.size());
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = lagrange(type.nodes[n], point);
  spread_missing_nodes(type, values);
  Weights weights;
  for (int n = 0; n < type.n_nodes; ++n)
    if (values[n] != 0) weights.push_back({n, values[n]});
  return weights;
}

/// The weights for the nodes of `cell`, placed between the centers of `corners`.
std::vector<Weights> node_weights(const ElementType& type, const std::vector<Mask>& corners,
                                  ReferenceCell cell, int degree) {
  const std::vector<Barycentric> vertices = lattice_of(cell, 1);
  std::vector<Weights> weights;
  for (const Barycentric& node : lattice_of(cell, degree)) {
    Barycentric point{};
    double total = 0;
    for (std::size_t c = 0; c < corners.size(); ++c) {
      const double share = lagrange(vertices[c], node);
      point += share * scaled_center(type.shape, corners[c]);
      total += share;
    }
    // With only one division, a point at a node of the element gets that node alone.
    for (double& x : point.entries) x = type.order * x / (center_scale * total);
    weights.push_back(shape_functions(type, point));
  }
  return weights;
}

Child make_child(const ElementType& type, int vertex, bool split, bool mirrored) {
  const ElementShape& shape = type.shape;
  const bool is_simplex = shape.is_simplex() && !split;
  std::array<int, 3> axes = shape.neighbors[vertex];
  if (mirrored) std::swap(axes[0], axes[1]);

  // Each axis adds one corner to a simplex, and doubles those of a hypercube.
  const Mask origin = shape.vertices[vertex];
  std::vector<Mask> corners{origin};
  for (int d = 0; d < shape.dim; ++d)
    for (int c = 0; c < (is_simplex ? 1 : 1 << d); ++c) {
      const Mask end = shape.vertices[axes[d]];
      corners.push_back(split ? corners[c] | end : corners[c] ^ origin ^ end);
    }
  const ReferenceCell cell{is_simplex ? CellFamily::simplex : CellFamily::hypercube, shape.dim};
  return {corners, node_weights(type, corners, cell, 1),
          node_weights(type, corners, cell, type.order)};
}

/// Where the first-order element has node `n`, or nothing if the node is farther from there than
/// rounding explains.
std::optional<Point<3>> straight_position(const MeshFile& file, const Element& element, int n,
                                          double rounding) {
  const ElementType& type = *element.type;
  const Point<3>& node = file.points[file.nodes(element)[n]];
  Point<3> offset{};
  double tolerance = 0, total = 0;
  for (int v = 0; v < type.shape.n_vertices(); ++v) {
    const double share = lagrange(ones_in(type.shape.vertices[v]), type.nodes[n]);
    if (share == 0) continue;
    const Point<3>& vertex = file.points[file.nodes(element)[v]];
    const double distance = norm(vertex - node);
    offset += share * (vertex - node);
    total += share;
    // Gmsh places the nodes of a straight edge by iteration, and prints 16 digits.
    tolerance += share * (1e-9 * distance + 5e-15 * norm(node));
    // Far from the origin, coarser rounding could pass for much of a small cell's true bend.
    tolerance += share * std::min(rounding * (norm(vertex) + norm(node)), 1e-3 * distance);
  }
  if (norm(offset) > tolerance) return std::nullopt;
  return node + (1 / total) * offset;
}

}  // namespace

std::vector<Child> subdivide(const ElementType& type, bool split, bool mirrored) {
  std::vector<Child> children(split ? type.shape.n_vertices() : 1);
  for (std::size_t v = 0; v < children.size(); ++v)
    children[v] = make_child(type, v, split, mirrored);
  return children;
}

std::vector<Barycentric> lattice_of(ReferenceCell cell, int degree) {
  std::vector<Barycentric> nodes(cell.n_nodes(degree));
  for (int n = 0; n < cell.n_nodes(degree); ++n) {
    if (cell.is_simplex()) {
      std::copy_n(lattice_point(cell.dim, degree, n).coordinates, cell.dim + 1, nodes[n].entries);
      continue;
    }
    for (int d = 0, rest = n; d < cell.dim; ++d, rest /= degree + 1) {
      nodes[n][2 * d + 1] = rest % (degree + 1);
      nodes[n][2 * d] = degree - nodes[n][2 * d + 1];
    }
  }
  return nodes;
}

Point<3> evaluate(const MeshFile& file, const Element& element, const Weights& weights) {
  const Index* nodes = file.nodes(element);
  Point<3> point{};
  for (const auto& [node, value] : weights) point += value * file.points[nodes[node]];
  return point;
}

void straighten(MeshFile& file) {
  std::vector<bool> is_done(file.points.size());
  for (const Element& element : file.elements)
    for (int n = element.shape().n_vertices(); n < element.type->n_nodes; ++n) {
      const Index node = file.nodes(element)[n];
      if (is_done[node]) continue;
      is_done[node] = true;
      if (const auto position = straight_position(file, element, n, 0))
        file.points[node] = *position;
    }
}

bool is_curved(const MeshFile& file, const Element& element) {
  for (int n = element.shape().n_vertices(); n < element.type->n_nodes; ++n)
    if (!straight_position(file, element, n, file.rounding)) return true;
  return false;
}

}  // namespace sumac::detail::reader
