#include "mesh/reader/element_type.h"

namespace sumac::detail::reader {

namespace {

struct Shapes {
  // clang-format off
  ElementShape point{"point", 0, {}, {0}, {{}}, {}, {}};
  ElementShape line{"line", 1, {0b11}, {0b01, 0b10}, {{1}, {0}}, {{0, 1}}, {}};
  ElementShape triangle{"triangle", 2, {0b111},
      {0b001, 0b010, 0b100},
      {{1, 2}, {2, 0}, {0, 1}},
      {{0, 1}, {1, 2}, {2, 0}}, {}};
  ElementShape quadrilateral{"quadrilateral", 2, {0b00'11, 0b11'00},
      {0b01'01, 0b01'10, 0b10'10, 0b10'01},
      {{1, 3}, {2, 0}, {3, 1}, {0, 2}},
      {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, {}};
  ElementShape tetrahedron{"tetrahedron", 3, {0b1111},
      {0b0001, 0b0010, 0b0100, 0b1000},
      {{1, 2, 3}, {2, 0, 3}, {0, 1, 3}, {0, 2, 1}},
      {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}},
      {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}};
  ElementShape prism{"prism", 3, {0b00'111, 0b11'000},
      {0b01'001, 0b01'010, 0b01'100, 0b10'001, 0b10'010, 0b10'100},
      {{1, 2, 3}, {2, 0, 4}, {0, 1, 5}, {5, 4, 0}, {3, 5, 1}, {4, 3, 2}},
      {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5}},
      {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}};
  ElementShape hexahedron{"hexahedron", 3, {0b00'00'11, 0b00'11'00, 0b11'00'00},
      {0b01'01'01, 0b01'01'10, 0b01'10'10, 0b01'10'01,
       0b10'01'01, 0b10'01'10, 0b10'10'10, 0b10'10'01},
      {{1, 3, 4}, {2, 0, 5}, {3, 1, 6}, {0, 2, 7}, {7, 5, 0}, {4, 6, 1}, {5, 7, 2}, {6, 4, 3}},
      {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6},
       {6, 7}},
      {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}};
  // clang-format on
};

const Shapes& shapes() {
  static const Shapes all;
  return all;
}

std::vector<Barycentric> gmsh_nodes(const ElementShape& shape, int order);

/// The nodes that lie on no face of a 2D or 3D element are those of a smaller element within it.
std::vector<Barycentric> inner_nodes(const ElementShape& shape, int order) {
  std::vector<Barycentric> nodes;
  if (shape.is_simplex() || shape.is_hypercube()) {
    nodes = gmsh_nodes(shape, order - (shape.is_simplex() ? shape.dim + 1 : 2));
  } else {
    for (const Barycentric& base : gmsh_nodes(shapes().triangle, order - 3))
      for (const Barycentric& height : gmsh_nodes(shapes().line, order - 2))
        nodes.push_back({base[0], base[1], base[2], height[0], height[1], 0});
  }
  for (Barycentric& node : nodes) node += ones_in(shape.whole());
  return nodes;
}

/// Gmsh lists the vertices, then the nodes within each edge and each face, and then the rest.
std::vector<Barycentric> gmsh_nodes(const ElementShape& shape, int order) {
  if (order < 0) return {};
  if (order == 0) return {Barycentric{}};
  const auto vertex = [&](int v) { return ones_in(shape.vertices[v]); };
  std::vector<Barycentric> nodes(shape.vertices.size());
  for (int v = 0; v < shape.n_vertices(); ++v) nodes[v] = 1.0 * order * vertex(v);
  for (const auto& [from, to] : shape.edges)
    for (int i = 1; i < order; ++i)
      nodes.push_back(nodes[from] + 1.0 * i * (vertex(to) - vertex(from)));
  for (const std::vector<int>& polygon : shape.polygons) {
    const bool is_triangle = polygon.size() == 3;
    const Barycentric along = vertex(polygon[1]) - vertex(polygon[0]);
    const Barycentric across = vertex(polygon.back()) - vertex(polygon[0]);
    for (const Barycentric& node :
         inner_nodes(is_triangle ? shapes().triangle : shapes().quadrilateral, order))
      nodes.push_back(nodes[polygon[0]] + node[1] * along + node[is_triangle ? 2 : 3] * across);
  }
  if (shape.dim > 1)
    for (const Barycentric& node : inner_nodes(shape, order)) nodes.push_back(node);
  return nodes;
}

std::vector<ElementType> make_element_types() {
  struct Codes {
    const ElementShape& shape;
    std::vector<int> complete;  ///< From first order up.
    int incomplete = 0;         ///< The second-order type without nodes inside its faces.
  };
  const Shapes& all = shapes();
  const Codes table[] = {{all.point, {15}},
                         {all.line, {1, 8, 26, 27, 28}},
                         {all.triangle, {2, 9, 21, 23, 25}},
                         {all.quadrilateral, {3, 10, 36, 37, 38}, 16},
                         {all.tetrahedron, {4, 11, 29, 30, 31}},
                         {all.prism, {6, 13, 90, 91, 106}, 18},
                         {all.hexahedron, {5, 12, 92, 93, 94}, 17}};
  std::vector<ElementType> types;
  for (const auto& [shape, complete, incomplete] : table) {
    int order = 0;
    for (const int code : complete) {
      const std::vector<Barycentric> nodes = gmsh_nodes(shape, ++order);
      types.push_back({code, shape, order, static_cast<int>(nodes.size()), nodes});
    }
    const int n_nodes = shape.n_vertices() + static_cast<int>(shape.edges.size());
    if (incomplete != 0) types.push_back({incomplete, shape, 2, n_nodes, gmsh_nodes(shape, 2)});
  }
  return types;
}

}  // namespace

Barycentric ones_in(Mask part) {
  Barycentric point{};
  for (int i = 0; i < max_coordinates; ++i) point[i] = part >> i & 1U;
  return point;
}

double lagrange(const Barycentric& node, const Barycentric& point) {
  double value = 1;
  for (int i = 0; i < max_coordinates; ++i)
    for (int m = 0; m < node[i]; ++m) value = value * (point[i] - m) / (m + 1);
  return value;
}

const ElementType* find_element_type(int code) {
  static const std::vector<ElementType> types = make_element_types();
  for (const ElementType& type : types)
    if (type.code == code) return &type;
  return nullptr;
}

}  // namespace sumac::detail::reader
