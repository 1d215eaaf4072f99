#include "cell_shape.h"

#include <algorithm>
#include <array>
#include <limits>

#include "sumac/base/tensor.h"

namespace sumac::detail {
namespace {

/// A 2D cell is treated as a slab of thickness one, so that one code serves both dimensions.
using Vector = Point<3>;

/// One cell's geometry nodes, relative to the first.
class Nodes {
 public:
  Nodes(const MeshArrays& mesh, std::size_t cell)
      : dim(mesh.dim),
        n_1d(mesh.mapping_degree + 1),
        count(power(n_1d, dim)),
        coordinates_(mesh.geometry_nodes.data() + cell * count * dim) {}

  Vector absolute(int node) const {
    Vector point{};
    for (int d = 0; d < dim; ++d) point[d] = coordinates_[node * dim + d];
    return point;
  }

  Vector operator[](int node) const { return absolute(node) - absolute(0); }

  /// The coefficients of 1, x, y, xy, z, ... in the multilinear map through the vertices.
  std::array<Vector, 8> multilinear() const {
    std::array<Vector, 8> terms{};
    for (int vertex = 0; vertex < 1 << dim; ++vertex)
      terms[vertex] =
          (*this)[(n_1d - 1) * ((vertex & 1) + n_1d * ((vertex >> 1 & 1) + n_1d * (vertex >> 2)))];
    for (int d = 0; d < dim; ++d)
      for (int monomial = 0; monomial < 1 << dim; ++monomial)
        if ((monomial >> d & 1) != 0) terms[monomial] -= terms[monomial ^ 1 << d];
    return terms;
  }

  /// The rows are the tangents at the first vertex.
  Matrix<double, 3> tangents() const {
    const auto terms = multilinear();
    return {terms[1], terms[2], dim == 3 ? terms[4] : Vector{0, 0, 1}};
  }

  const int dim;
  const int n_1d;
  const int count;

 private:
  const double* coordinates_;
};

CellClass classify(const Nodes& nodes, const std::vector<double>& positions) {
  const auto terms = nodes.multilinear();
  // Only what rounding of the coordinates can explain is ignored, and of that only what is too
  // small to change a result: far from the origin, rounding can be much of a small cell.
  double shortest_edge = std::numeric_limits<double>::max();
  double reach = norm(nodes.absolute(0));
  for (int d = 0; d < nodes.dim; ++d) {
    shortest_edge = std::min(shortest_edge, norm(terms[1 << d]));
    reach += norm(terms[1 << d]);
  }
  const double tolerance =
      std::min(8 * std::numeric_limits<double>::epsilon() * reach, 1e-12 * shortest_edge);
  const auto is_negligible = [&](const Vector& v) { return dot(v, v) <= tolerance * tolerance; };

  const int n = nodes.n_1d;
  for (int node = 0; n > 2 && node < nodes.count; ++node) {
    const double x = positions[node % n];
    const double y = positions[node / n % n];
    const double z = positions[node / (n * n)];
    const Vector straight = x * terms[1] + y * (terms[2] + x * terms[3]) +
                            z * (terms[4] + x * terms[5] + y * (terms[6] + x * terms[7]));
    if (!is_negligible(nodes[node] - straight)) return CellClass::curved;
  }
  for (const int mixed : {3, 5, 6, 7})
    if (!is_negligible(terms[mixed])) return CellClass::multilinear;
  for (int d = 0; d < nodes.dim; ++d) {
    Vector off_axis = terms[1 << d];
    off_axis[d] = 0;
    if (!is_negligible(off_axis)) return CellClass::affine;
  }
  return CellClass::cartesian;
}

}  // namespace

std::vector<CellClass> classify_cells(const MeshArrays& mesh) {
  const auto positions = gauss_lobatto_rule(mesh.mapping_degree + 1).points;
  std::vector<CellClass> classes(mesh.n_cells);
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
    classes[cell] = classify(Nodes(mesh, cell), positions);
  return classes;
}

int shape_size(const MeshArrays& mesh, CellClass cell_class) {
  if (cell_class == CellClass::curved) return mesh.dim * power(mesh.mapping_degree + 1, mesh.dim);
  return mesh.dim * (cell_class == CellClass::multilinear ? 1 << mesh.dim : mesh.dim);
}

void write_origin(const MeshArrays& mesh, std::size_t cell, double* origin) {
  std::copy_n(Nodes(mesh, cell).absolute(0).entries, mesh.dim, origin);
}

void write_shape(const MeshArrays& mesh, std::size_t cell, CellClass cell_class, double* shape) {
  const Nodes nodes(mesh, cell);
  const auto append = [&](const Vector& v) { shape = std::copy_n(v.entries, mesh.dim, shape); };
  if (cell_class == CellClass::curved) {
    for (int node = 0; node < nodes.count; ++node) append(nodes[node]);
    return;
  }
  const auto terms = nodes.multilinear();
  if (cell_class == CellClass::multilinear)
    std::for_each_n(terms.begin(), 1 << mesh.dim, append);
  else
    for (int d = 0; d < mesh.dim; ++d) append(terms[1 << d]);
}

void write_inv_jacobian(const MeshArrays& mesh, std::size_t cell, CellClass cell_class,
                        double* inv_jacobian) {
  const auto matrix = inverse(transpose(Nodes(mesh, cell).tangents()));
  for (int d = 0; d < mesh.dim; ++d)
    for (int e = 0; e < mesh.dim; ++e)
      *inv_jacobian++ = d == e || cell_class != CellClass::cartesian ? matrix[d][e] : 0;
}

double affine_determinant(const MeshArrays& mesh, std::size_t cell) {
  return determinant(Nodes(mesh, cell).tangents());
}

FaceGeometry face_geometry(const MeshArrays& mesh, const std::vector<BoundaryFace>& faces,
                           const Rule& rule) {
  const int dim = mesh.dim;
  const int n = mesh.mapping_degree + 1;
  const int Q = static_cast<int>(rule.points.size());
  // The tables have two more rows, for the ends of the interval.
  std::vector<double> places = rule.points;
  places.insert(places.end(), {0.0, 1.0});
  const auto values = lagrange_values(gauss_lobatto_rule(n).points, places);
  const auto slopes = lagrange_derivatives(gauss_lobatto_rule(n).points, places);

  FaceGeometry result;
  for (const auto& [cell, face] : faces) {
    const Nodes nodes(mesh, cell);
    const int normal_direction = face / 2;
    for (int q = 0; q < power(Q, dim - 1); ++q) {
      std::array<int, 3> place{};
      double weight = 1;
      for (int d = 0, rest = q; d < dim; ++d) {
        place[d] = d == normal_direction ? Q + face % 2 : rest % Q;
        if (d == normal_direction) continue;
        weight *= rule.weights[place[d]];
        rest /= Q;
      }

      Vector point{};
      Matrix<double, 3> tangents{};
      if (dim == 2) tangents[2][2] = 1;
      for (int node = 0; node < nodes.count; ++node) {
        Vector value{1, 1, 1};
        Vector slope{};
        for (int d = 0, rest = node; d < dim; ++d, rest /= n) {
          value[d] = values[place[d] * n + rest % n];
          slope[d] = slopes[place[d] * n + rest % n];
        }
        point += value[0] * value[1] * value[2] * nodes[node];
        for (int d = 0; d < dim; ++d)
          tangents[d] += slope[d] * value[(d + 1) % 3] * value[(d + 2) % 3] * nodes[node];
      }

      // Nanson's formula: n dS = det(J) J^-T N dS_ref.
      const Vector area = (face % 2 == 0 ? -1.0 : 1.0) * cofactor(tangents)[normal_direction];
      point += nodes.absolute(0);
      for (int d = 0; d < dim; ++d) {
        result.points.push_back(point[d]);
        result.normals.push_back(area[d] / norm(area));
      }
      result.JxW.push_back(norm(area) * weight);
    }
  }
  return result;
}

}  // namespace sumac::detail
