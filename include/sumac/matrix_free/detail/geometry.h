#pragma once

// The geometry of a batch, by cell class. `Geometry::line(a, b)` does the work that the points of a
// line along c share, and returns a function from c to the mapping at that point. On a simplex,
// `Geometry::at(q)` gives the mapping at point q. A mapping offers:
//
//   to_real(g)       the reference gradient g as a real one: J^-T g
//   to_reference(f)  the real flux f, ready to be tested with reference gradients: JxW J^-1 f
//   JxW(), inv_jacobian()

#include "sumac/matrix_free/data.h"
#include "sumac/matrix_free/detail/team.h"

namespace sumac::detail {

template <class Number>
SUMAC_FUNCTION Simd<Number> load_pack(const Simd<Number>* address) {
  if constexpr (on_gpu)
    return load_constant(&address->lanes);
  else
    return *address;
}

/// Reads a PackView whose extents are known at compile time.
template <class Number, int n_points, int n_entries>
class PackReader {
 public:
  SUMAC_FUNCTION PackReader(const PackView<Number>& view, std::size_t batch, std::size_t point = 0)
      : entries_(view.data() + pack_offset(n_points, n_entries, batch, point, 0)) {}

  SUMAC_FUNCTION Simd<Number> operator[](int entry) const {
    return load_pack(entries_ + pack_offset(n_points, n_entries, 0, 0, entry));
  }

  /// The i-th run of n entries.
  template <int n>
  SUMAC_FUNCTION Tensor<Simd<Number>, n> vector(int i = 0) const {
    Tensor<Simd<Number>, n> result;
    for (int d = 0; d < n; ++d) result[d] = (*this)[i * n + d];
    return result;
  }

  template <int n>
  SUMAC_FUNCTION Matrix<Simd<Number>, n> matrix() const {
    Matrix<Simd<Number>, n> result;
    for (int d = 0; d < n; ++d) result[d] = vector<n>(d);
    return result;
  }

  template <class Team>
  SUMAC_FUNCTION void prefetch(const Team& team) const {
    team.prefetch(entries_, n_points * n_entries);
  }

 private:
  const Simd<Number>* entries_;
};

/// The number of quadrature points of a cell, or of a face if `dim` is one less than the element's.
template <class Element>
constexpr SUMAC_FUNCTION int n_points_in(int dim) {
  if constexpr (is_simplex<Element>)
    return n_simplex_points(dim, Element::exactness);
  else
    return power(Element::n_points_1d, dim);
}

/// The product of the weights of the axes a and b.
template <int dim, class Basis>
SUMAC_FUNCTION auto line_weight(const Basis& basis, int a, int b) {
  return dim == 3 ? basis.weights[a] * basis.weights[b] : basis.weights[a];
}

template <class Element, CellClass cell_class>
class Geometry;

template <class Element>
class Geometry<Element, CellClass::cartesian> {
  static constexpr int dim = Element::dim;
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;

 public:
  struct Mapping {
    Vector inverse_lengths;
    Value volume;

    SUMAC_FUNCTION Vector to_real(Vector gradient) const {
      for (int d = 0; d < dim; ++d) gradient[d] *= inverse_lengths[d];
      return gradient;
    }
    SUMAC_FUNCTION Vector to_reference(const Vector& flux) const { return volume * to_real(flux); }
    SUMAC_FUNCTION Value JxW() const { return volume; }
    SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const {
      Matrix<Value, dim> result{};
      for (int d = 0; d < dim; ++d) result[d][d] = inverse_lengths[d];
      return result;
    }
  };

  SUMAC_FUNCTION Geometry(const Data<Element>& data, std::size_t batch)
      : basis_(data.basis), determinant_(PackReader<Number, 1, 1>(data.JxW, batch)[0]) {
    const PackReader<Number, 1, dim * dim> inverse(data.inv_jacobian, batch);
    for (int d = 0; d < dim; ++d) inverse_lengths_[d] = inverse[d * dim + d];
  }

  SUMAC_FUNCTION auto line(int a, int b) const {
    const Value area = determinant_ * line_weight<dim>(basis_, a, b);
    return [this, area](int c) { return Mapping{inverse_lengths_, area * basis_.weights[c]}; };
  }

 private:
  const HypercubeBasis<Element>& basis_;
  Value determinant_;
  Vector inverse_lengths_;
};

template <class Element>
class Geometry<Element, CellClass::affine> {
  static constexpr int dim = Element::dim;
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;

 public:
  struct Mapping {
    const Matrix<Value, dim>& inverse;
    Value volume;

    SUMAC_FUNCTION Vector to_real(const Vector& gradient) const { return gradient * inverse; }
    SUMAC_FUNCTION Vector to_reference(const Vector& flux) const {
      return volume * (inverse * flux);
    }
    SUMAC_FUNCTION Value JxW() const { return volume; }
    SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const { return inverse; }
  };

  SUMAC_FUNCTION Geometry(const Data<Element>& data, std::size_t batch)
      : basis_(data.basis),
        determinant_(PackReader<Number, 1, 1>(data.JxW, batch)[0]),
        inverse_(
            PackReader<Number, 1, dim * dim>(data.inv_jacobian, batch).template matrix<dim>()) {}

  SUMAC_FUNCTION auto line(int a, int b) const {
    const Value area = determinant_ * line_weight<dim>(basis_, a, b);
    return [this, area](int c) { return Mapping{inverse_, area * basis_.weights[c]}; };
  }

  SUMAC_FUNCTION Mapping at(int q) const { return {inverse_, determinant_ * basis_.weight(q)}; }

 private:
  const decltype(Data<Element>::basis)& basis_;
  Value determinant_;
  Matrix<Value, dim> inverse_;
};

template <class Element>
class Geometry<Element, CellClass::multilinear> {
  static constexpr int dim = Element::dim;
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;

 public:
  /// J^-1 is the adjugate over the determinant, which cancels against that in JxW.
  struct Mapping {
    Matrix<Value, dim> adjugate;
    Value determinant;
    Value weight;

    SUMAC_FUNCTION Vector to_real(const Vector& gradient) const {
      return (gradient * adjugate) / determinant;
    }
    SUMAC_FUNCTION Vector to_reference(const Vector& flux) const {
      return adjugate * (weight * flux);
    }
    SUMAC_FUNCTION Value JxW() const { return determinant * weight; }
    SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const { return adjugate / determinant; }
  };

  SUMAC_FUNCTION Geometry(const Data<Element>& data, std::size_t batch)
      : basis_(data.basis), coefficients_(data.shape, batch) {}

  /// Along a line, the tangent of axis c is constant, and the others are linear in c.
  SUMAC_FUNCTION auto line(int a, int b) const {
    constexpr int A = 1 << direction<dim>(axis_a);
    constexpr int B = 1 << direction<dim>(axis_b);
    constexpr int C = 1 << direction<dim>(axis_c);
    const auto term = [&](int monomial) { return coefficients_.template vector<dim>(monomial); };
    const Value at_a = basis_.points[a];

    Matrix<Value, dim> start;
    Matrix<Value, dim - 1, dim> slope;
    start[direction<dim>(axis_a)] = term(A);
    start[direction<dim>(axis_c)] = term(C);
    slope[axis_a] = term(A | C);
    if constexpr (dim == 3) {
      const Value at_b = basis_.points[b];
      start[direction<dim>(axis_a)] += at_b * term(A | B);
      start[direction<dim>(axis_b)] = term(B) + at_a * term(A | B);
      start[direction<dim>(axis_c)] += at_b * term(B | C);
      slope[axis_a] += at_b * term(A | B | C);
      slope[axis_b] = term(B | C) + at_a * term(A | B | C);
    }
    start[direction<dim>(axis_c)] += at_a * slope[axis_a];

    const Value weight = line_weight<dim>(basis_, a, b);
    return [this, start, slope, weight](int c) {
      Matrix<Value, dim> tangents = start;
      for (int axis = 0; axis < dim - 1; ++axis)
        tangents[direction<dim>(Axis(axis))] += Value(basis_.points[c]) * slope[axis];
      const auto adjugate = cofactor(tangents);
      return Mapping{adjugate, dot(tangents[0], adjugate[0]), weight * basis_.weights[c]};
    };
  }

 private:
  const HypercubeBasis<Element>& basis_;
  PackReader<Number, 1, dim << dim> coefficients_;
};

/// Geometry that is stored at each point, as that of curved cells is. It also serves faces, for
/// which `dim` is one less than the element's.
template <class Element, int dim>
class StoredGeometry {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  using Vector = Tensor<Value, dim>;
  static constexpr int n_points = n_points_in<Element>(dim);

 public:
  /// Reads on demand, as a kernel may need only a part, and the rest may not exist.
  struct Mapping {
    const Color<Number>& color;
    std::size_t batch;
    std::size_t point;
    Number weight;

    SUMAC_FUNCTION Vector to_real(const Vector& gradient) const {
      return gradient * inv_jacobian();
    }
    /// Memory bandwidth limits the speed here, so JxW is computed from J^-1 and not loaded.
    SUMAC_FUNCTION Vector to_reference(const Vector& flux) const {
      const auto inverse = inv_jacobian();
      return (weight / determinant(inverse)) * (inverse * flux);
    }
    SUMAC_FUNCTION Value JxW() const {
      return PackReader<Number, n_points, 1>(color.JxW, batch, point)[0];
    }
    SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const {
      if constexpr (has_compact_jacobians<Number>(dim)) {
        const CompactJacobians compact(color.inv_jacobian.data(), n_points, batch);
        Matrix<Value, dim> inverse;
        for (int d = 0; d < dim; ++d) {
          const Tensor<double, 3> row = compact.row(point, d);
          for (int e = 0; e < dim; ++e) inverse[d][e] = row[e];
        }
        return inverse;
      } else {
        return PackReader<Number, n_points, dim * dim>(color.inv_jacobian, batch, point)
            .template matrix<dim>();
      }
    }
  };

  SUMAC_FUNCTION StoredGeometry(const Data<Element>& data, std::size_t batch)
      : data_(data), batch_(batch) {}

  SUMAC_FUNCTION auto line(int a, int b) const {
    const Number weight = line_weight<dim>(data_.basis, a, b);
    return [this, a, b, weight](int c) {
      return Mapping{data_, batch_, lexicographic<dim, Element::n_points_1d>(a, b, c),
                     weight * data_.basis.weights[c]};
    };
  }

  SUMAC_FUNCTION Mapping at(int q) const {
    return {data_, batch_, static_cast<std::size_t>(q), data_.basis.weight(q)};
  }

  template <class Team>
  SUMAC_FUNCTION void prefetch_jacobians(const Team& team) const {
    if constexpr (has_compact_jacobians<Number>(dim))
      CompactJacobians(data_.inv_jacobian.data(), n_points, batch_).prefetch(team);
    else
      PackReader<Number, n_points, dim * dim>(data_.inv_jacobian, batch_).prefetch(team);
  }

 private:
  const Data<Element>& data_;
  std::size_t batch_;
};

template <class Element>
class Geometry<Element, CellClass::curved> : public StoredGeometry<Element, Element::dim> {
 public:
  using StoredGeometry<Element, Element::dim>::StoredGeometry;
};

/// Calls `visit` with the geometry of a batch, whatever its class.
template <class Element, class Visit>
SUMAC_FUNCTION void visit_geometry(const Data<Element>& data, std::size_t batch,
                                   const Visit& visit) {
  if constexpr (is_simplex<Element>) {
    if (data.cell_class == CellClass::affine)
      return visit(Geometry<Element, CellClass::affine>(data, batch));
  } else {
    switch (data.cell_class) {
      case CellClass::cartesian:
        return visit(Geometry<Element, CellClass::cartesian>(data, batch));
      case CellClass::affine:
        return visit(Geometry<Element, CellClass::affine>(data, batch));
      case CellClass::multilinear:
        return visit(Geometry<Element, CellClass::multilinear>(data, batch));
      case CellClass::curved:
        break;
    }
  }
  visit(Geometry<Element, CellClass::curved>(data, batch));
}

/// The real coordinates of the point with the given number.
template <class Element>
SUMAC_FUNCTION auto position(const Data<Element>& data, std::size_t batch, int point) {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  constexpr int dim = Element::dim;
  if (data.cell_class == CellClass::curved)
    return PackReader<Number, Element::n_points, dim>(data.q_points, batch, point)
        .template vector<dim>();

  Value reference[dim];
  if constexpr (is_simplex<Element>) {
    constexpr SimplexTableLayout layout{dim, Element::n_nodes, Element::n_points};
    for (int d = 0; d < dim; ++d) reference[d] = data.basis[layout.coordinate(point, d)];
  } else {
    for (int d = 0; d < dim; ++d, point /= Element::n_points_1d)
      reference[d] = data.basis.points[point % Element::n_points_1d];
  }

  Point<dim, Value> offset{};
  if (!is_simplex<Element> && data.cell_class == CellClass::multilinear) {
    const PackReader<Number, 1, dim << dim> coefficients(data.shape, batch);
    SUMAC_UNROLL
    for (int monomial = 1; monomial < 1 << dim; ++monomial) {
      Value factor = 1;
      for (int d = 0; d < dim; ++d)
        if (monomial >> d & 1) factor *= reference[d];
      offset += factor * coefficients.template vector<dim>(monomial);
    }
  } else {
    const PackReader<Number, 1, dim * dim> columns(data.shape, batch);
    for (int d = 0; d < dim; ++d) offset += reference[d] * columns.template vector<dim>(d);
  }
  return PackReader<Number, 1, dim>(data.origin, batch).template vector<dim>() + offset;
}

}  // namespace sumac::detail
