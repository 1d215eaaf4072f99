#pragma once

#include "sumac/physics/detail/cell_metric.h"
#include "sumac/physics/detail/law_inputs.h"

namespace sumac {
namespace detail {

// Each check is a function of its own, so that it fails once for all types of number.

template <EntityKind kind>
SUMAC_FUNCTION void check_has_normal() {
  static_assert(kind != EntityKind::cell,
                "sumac: only boundary physics has a normal, as a numerical flux does");
}

template <EntityKind kind>
SUMAC_FUNCTION void check_has_metric() {
  static_assert(kind == EntityKind::cell,
                "sumac: only physics on the cells has cell_size() and metric(). On the boundary, "
                "give a length as a coefficient. A numerical flux has at.inner().cell_size().");
}

template <EntityKind kind>
SUMAC_FUNCTION void check_has_material() {
  static_assert(kind != EntityKind::interior_face,
                "sumac: an interior face has two materials. Write at.inner().material() or "
                "at.outer().material().");
}

template <EntityKind kind>
SUMAC_FUNCTION void check_has_sides() {
  static_assert(kind == EntityKind::interior_face,
                "sumac: only a numerical flux has at.inner() and at.outer()");
}

}  // namespace detail

/// The last argument of a law's functions: where and when it is evaluated. Nothing is computed or
/// loaded until it is asked for. A law takes it as a template parameter.
template <class Site, class Inputs>
class At {
 public:
  static constexpr int dim = Site::dim;
  /// The number type that the members return. It is a `Simd`, even while `u` is a `Dual`.
  using Value = typename Inputs::Value;

  /// \cond INTERNAL
  SUMAC_FUNCTION At(const Site& site, const Inputs& inputs) : site_(site), inputs_(inputs) {}
  /// \endcond

  SUMAC_FUNCTION Point<dim, Value> point() const { return site_.point(); }
  SUMAC_FUNCTION Value time() const { return inputs_.time; }
  /// The material tag, as in `select(at.material() == 2, copper, steel)`.
  SUMAC_FUNCTION Value material() const {
    detail::check_has_material<Site::kind>();
    if constexpr (Site::kind == detail::EntityKind::interior_face)
      return 0;
    else
      return site_.material();
  }

  /// The cells on both sides of an interior face. Each has `material()`, and `cell_size()`, which
  /// is its extent normal to the face.
  SUMAC_FUNCTION auto inner() const {
    detail::check_has_sides<Site::kind>();
    if constexpr (Site::kind == detail::EntityKind::interior_face)
      return site_.inner();
    else
      return *this;
  }
  SUMAC_FUNCTION auto outer() const {
    detail::check_has_sides<Site::kind>();
    if constexpr (Site::kind == detail::EntityKind::interior_face)
      return site_.outer();
    else
      return *this;
  }

  /// The unit normal, which points out of the domain, or from the inner cell to the outer one.
  SUMAC_FUNCTION Tensor<Value, dim> normal() const {
    detail::check_has_normal<Site::kind>();
    if constexpr (Site::kind == detail::EntityKind::cell)
      return {};
    else
      return site_.normal();
  }

  /// The edge of a cube with the cell's volume, or of a regular simplex if the cell is a simplex.
  /// Like `metric`, it follows the Jacobian, and so varies within a cell that is not affine.
  SUMAC_FUNCTION Value cell_size() const {
    return detail::cell_size_of(inv_jacobian(), site_.on_simplex());
  }

  /// G = J^-T J^-1, where J maps the cube or the regular simplex with unit edges to the cell. So
  /// e . G e = 1 for each edge e of an affine cell.
  SUMAC_FUNCTION Matrix<Value, dim> metric() const {
    return detail::metric_of(inv_jacobian(), site_.on_simplex());
  }

  /// The i-th of the coefficients that were given with the law. A tensor has its entries by rows.
  SUMAC_FUNCTION Value coefficient(int i = 0, int entry = 0) const {
    return inputs_.coefficient(i, entry, site_.batch(), site_.index());
  }

 private:
  SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const {
    detail::check_has_metric<Site::kind>();
    if constexpr (Site::kind == detail::EntityKind::cell)
      return site_.inv_jacobian();
    else
      return {};
  }

  const Site& site_;
  const Inputs& inputs_;
};

}  // namespace sumac
