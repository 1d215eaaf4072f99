#pragma once

#include <limits>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/detail/reference_cell.h"
#include "sumac/base/tensor.h"
#include "sumac/mesh/cell_class.h"

namespace sumac::detail {

/// The map of one cell, from its geometry nodes. All but `origin` is relative to the first node.
template <int dim>
class CellShape {
 public:
  using Vector = Point<dim>;

  /// `geometry_nodes` are those of `MeshArrays`, for a map of the given family and degree.
  SUMAC_FUNCTION CellShape(const double* geometry_nodes, CellFamily family, int degree,
                           std::size_t cell)
      : reference_{family, dim},
        degree_(degree),
        coordinates_(geometry_nodes + cell * n_nodes() * dim) {
    if (reference_.is_simplex()) {
      for (int d = 0; d < dim; ++d) terms_[1 << d] = node(reference_.vertex_node(degree, 1 + d));
      return;
    }
    SUMAC_UNROLL
    for (int vertex = 0; vertex < 1 << dim; ++vertex)
      terms_[vertex] = node(reference_.vertex_node(degree, vertex));
    SUMAC_UNROLL
    for (int d = 0; d < dim; ++d) {
      SUMAC_UNROLL
      for (int monomial = 0; monomial < 1 << dim; ++monomial)
        if ((monomial >> d & 1) != 0) terms_[monomial] -= terms_[monomial ^ 1 << d];
    }
  }

  SUMAC_FUNCTION int n_nodes() const { return reference_.n_nodes(degree_); }
  SUMAC_FUNCTION Vector origin() const { return absolute(0); }
  SUMAC_FUNCTION Vector node(int i) const { return absolute(i) - absolute(0); }
  /// The coefficient of 1, x, y, xy, z, ... in the multilinear map through the vertices.
  SUMAC_FUNCTION const Vector& term(int monomial) const { return terms_[monomial]; }

  /// The rows are the tangents at the first vertex.
  SUMAC_FUNCTION Matrix<double, dim> tangents() const {
    Matrix<double, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = terms_[1 << d];
    return result;
  }

  /// The simplest class that describes the cell up to rounding. `positions` are the nodes
  /// of the reference cell.
  SUMAC_FUNCTION CellClass classify(const Point<3>* positions) const {
    const double allowed = tolerance();
    const auto is_negligible = [&](const Vector& v) { return dot(v, v) <= allowed * allowed; };

    for (int i = 0, n = degree_ > 1 ? n_nodes() : 0; i < n; ++i)
      if (!is_negligible(node(i) - multilinear(positions[i][0], positions[i][1], positions[i][2])))
        return CellClass::curved;
    if (reference_.is_simplex()) return CellClass::affine;
    SUMAC_UNROLL
    for (int mixed = 3; mixed < 1 << dim; ++mixed)
      if (mixed != 4 && !is_negligible(terms_[mixed])) return CellClass::multilinear;
    SUMAC_UNROLL
    for (int d = 0; d < dim; ++d) {
      Vector off_axis = terms_[1 << d];
      off_axis[d] = 0;
      if (!is_negligible(off_axis)) return CellClass::affine;
    }
    return CellClass::cartesian;
  }

 private:
  SUMAC_FUNCTION Vector absolute(int i) const {
    Vector point;
    for (int d = 0; d < dim; ++d) point[d] = coordinates_[i * dim + d];
    return point;
  }

  SUMAC_FUNCTION Vector multilinear(double x, double y, [[maybe_unused]] double z) const {
    Vector point = x * terms_[1] + y * (terms_[2] + x * terms_[3]);
    if constexpr (dim == 3)
      point += z * (terms_[4] + x * terms_[5] + y * (terms_[6] + x * terms_[7]));
    return point;
  }

  /// Only what rounding of the coordinates can explain is ignored, and of that only what is too
  /// small to change a result: far from the origin, rounding can be much of a small cell.
  SUMAC_FUNCTION double tolerance() const {
    double shortest_edge = norm(terms_[1]);
    double reach = norm(origin());
    for (int d = 0; d < dim; ++d) {
      const double edge = norm(terms_[1 << d]);
      if (edge < shortest_edge) shortest_edge = edge;
      reach += edge;
    }
    const double rounding = 8 * epsilon * reach;
    return rounding < 1e-12 * shortest_edge ? rounding : 1e-12 * shortest_edge;
  }

  static constexpr double epsilon = std::numeric_limits<double>::epsilon();

  ReferenceCell reference_;
  int degree_;
  const double* coordinates_;
  Vector terms_[1 << dim] = {};
};

}  // namespace sumac::detail
