#pragma once

#include "sumac/matrix_free/cell.h"
#include "sumac/matrix_free/detail/evaluator.h"
#include "sumac/operators/detail/stock_coefficient.h"
#include "sumac/operators/detail/symmetric_matrix.h"

namespace sumac::detail {

template <class Number>
struct Constant {
  Number value;

  template <class Point>
  SUMAC_FUNCTION Simd<Number> operator()(const Point& /*q*/, int /*entry*/ = 0) const {
    return value;
  }
};

/// Flops to apply a known metric and weight at one point, for the log.
template <class Element>
constexpr int helmholtz_flops(bool has_stiffness, bool has_mass) {
  constexpr int dim = Element::dim;
  return Element::n_components * ((has_stiffness ? dim * (2 * dim - 1) : 0) + (has_mass ? 1 : 0));
}

/// k grad u . grad v + m u v on straight cells, of the affine or the multilinear class. It applies
/// the metric JxW J^-1 J^-T in one step, which a user's kernel cannot.
template <class Element, CellClass cell_class, class Stiffness, class Mass>
struct StraightHelmholtzKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr bool has_stiffness = is_present<Stiffness>;
  static constexpr bool has_mass = is_present<Mass>;
  using Batch = Cell<Element>;
  static constexpr int n_tiles = has_stiffness ? dim : 1;
  static constexpr int flops_per_point = helmholtz_flops<Element>(has_stiffness, has_mass);

  Stiffness stiffness;
  Mass mass;

  SUMAC_FUNCTION void operator()(const Batch& cell, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    Evaluator<Batch, has_stiffness> field(cell);
    field.gather(src);
    field.template evaluate<has_mass, has_stiffness>();

    [[maybe_unused]] Tensor<Value, n_symmetric(dim)> metric;
    if constexpr (cell_class == CellClass::affine) {
      const auto inverse = PackReader<Number, 1, dim * dim>(cell.data.inv_jacobian, cell.batch)
                               .template matrix<dim>();
      for (int d = 0, entry = 0; d < dim; ++d)
        for (int e = d; e < dim; ++e, ++entry) metric[entry] = dot(inverse[d], inverse[e]);
    }
    const auto flux = [&](const auto& mapping, Value k, const Tensor<Value, dim>& gradient) {
      if constexpr (cell_class == CellClass::affine)
        return (k * mapping.JxW()) * symmetric_times(metric, gradient);
      else  // Two adjugates in a row would leave the range of float on tiny or huge cells.
        return mapping.adjugate *
               ((k * mapping.weight / mapping.determinant) * (gradient * mapping.adjugate));
    };
    cell.for_each_point_of(
        Geometry<Element, cell_class>(cell.data, cell.batch), [&](const auto& q) {
          for (int c = 0; c < Element::n_components; ++c) {
            if constexpr (has_stiffness)
              field.set_gradient(c, q.own, flux(q.mapping, stiffness(q), field.gradient(c, q.own)));
            if constexpr (has_mass) field.values[c].entries[q.own] *= mass(q) * q.mapping.JxW();
          }
        });

    field.template integrate<has_mass, has_stiffness>();
    field.scatter_add(dst);
  }
};

/// k grad u . grad v + m u v on curved cells, where memory bandwidth limits the speed. Each point
/// stores the metric's upper triangle and then JxW, as far as they are needed, with the
/// coefficients multiplied in.
template <class Element, bool has_stiffness, bool has_mass>
struct CurvedHelmholtzKernel {
  using Number = typename Element::Number;
  static constexpr int n_metric = has_stiffness ? n_symmetric(Element::dim) : 0;
  static constexpr int n_entries = n_metric + (has_mass ? 1 : 0);
  using Batch = Cell<Element>;
  static constexpr int n_tiles = has_stiffness ? Element::dim : 1;
  static constexpr int flops_per_point = helmholtz_flops<Element>(has_stiffness, has_mass);

  PackView<Number> stored;

  SUMAC_FUNCTION void operator()(const Batch& cell, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    using Reader = PackReader<Number, Element::n_points, n_entries>;
    Reader(stored, cell.batch).prefetch(cell.team);
    Evaluator<Batch, has_stiffness> field(cell);
    field.gather(src);
    field.template evaluate<has_mass, has_stiffness>();
    cell.for_each_point_of(
        Geometry<Element, CellClass::curved>(cell.data, cell.batch), [&](const auto& q) {
          const Reader entries(stored, cell.batch, q.index);
          for (int c = 0; c < Element::n_components; ++c) {
            if constexpr (has_stiffness)
              field.set_gradient(c, q.own, symmetric_times(entries, field.gradient(c, q.own)));
            if constexpr (has_mass) field.values[c].entries[q.own] *= entries[n_metric];
          }
        });
    field.template integrate<has_mass, has_stiffness>();
    field.scatter_add(dst);
  }
};

/// The law of a `BernsteinKernel`. Each cell stores what a point of a curved one does, with its
/// volume in place of JxW.
template <class Element, bool has_stiffness, bool has_mass>
struct StoredMetricLaw {
  using Number = typename Element::Number;
  using Gradient = Matrix<Simd<Number>, 1, Element::dim>;
  using Strain = Tensor<Simd<Number>, Element::dim>;
  static constexpr int n_coupled = 1;
  static constexpr int n_strains = Element::dim;
  static constexpr int n_metric = has_stiffness ? n_symmetric(Element::dim) : 0;
  static constexpr int n_entries = n_metric + (has_mass ? 1 : 0);

  struct InCell {
    Tensor<Simd<Number>, n_entries> entries;

    SUMAC_FUNCTION Strain strain(const Gradient& gradient) const { return gradient[0]; }
    SUMAC_FUNCTION Gradient flux(const Strain& strain) const {
      return {symmetric_times(entries, strain)};
    }
    SUMAC_FUNCTION Simd<Number> mass() const { return entries[n_metric]; }
  };

  PackView<Number> stored;

  template <class Batch>
  SUMAC_FUNCTION InCell at(const Batch& cell) const {
    return {PackReader<Number, 1, n_entries>(stored, cell.batch).template vector<n_entries>()};
  }
};

}  // namespace sumac::detail
