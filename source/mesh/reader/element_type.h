#pragma once

#include <array>
#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail::reader {

/// A set of barycentric coordinates, one bit each. Every shape is a product of simplices (a prism
/// is a triangle times a line), and each factor brings its own coordinates. A vertex, edge or face
/// is named by those that do not vanish on it, so the union of two masks is the part they span.
using Mask = unsigned;

inline bool contains(Mask whole, Mask part) { return (part & ~whole) == 0; }

inline constexpr int max_coordinates = 6;

/// A point of an element, as its barycentric coordinates times the element's order. Those of a node
/// are then whole numbers, so that sums and products of them are exact.
using Barycentric = Tensor<double, max_coordinates>;

/// One for each coordinate in `part`, and zero for the others.
Barycentric ones_in(Mask part);

/// The shape function of `node` at `point`, which is the product of the binomial coefficients
/// "point[i] choose node[i]". With a vertex of the first-order element for `node`, and a `point` of
/// any order, it is proportional to that vertex's share in the point.
double lagrange(const Barycentric& node, const Barycentric& point);

/// A reference cell, numbered as in Gmsh.
struct ElementShape {
  const char* name;
  int dim;
  std::vector<Mask> factors;
  std::vector<Mask> vertices;
  /// The `dim` vertices that share an edge with each vertex, in right-handed order.
  std::vector<std::array<int, 3>> neighbors;
  /// The vertices of the edges, and in 3D of the faces, in the order and direction in which Gmsh
  /// lists the nodes on them.
  std::vector<std::array<int, 2>> edges;
  std::vector<std::vector<int>> polygons;

  int n_vertices() const { return static_cast<int>(vertices.size()); }
  /// Face `f` is where barycentric coordinate `f` vanishes.
  int n_faces() const { return dim + static_cast<int>(factors.size()); }
  Mask whole() const { return (1U << n_faces()) - 1; }
  Mask face(int f) const { return whole() & ~(1U << f); }
  bool is_simplex() const { return n_vertices() == dim + 1; }
  bool is_hypercube() const { return n_vertices() == 1 << dim; }
};

struct ElementType {
  int code;
  const ElementShape& shape;
  int order;
  int n_nodes;
  /// The nodes of the complete element, in Gmsh's order. An incomplete one has the first `n_nodes`.
  std::vector<Barycentric> nodes;
};

/// The most nodes that an element has, as a hexahedron of fifth order does.
inline constexpr int max_nodes = 216;

/// The type with this number in Gmsh, or null if sumac does not take it.
const ElementType* find_element_type(int code);

}  // namespace sumac::detail::reader
