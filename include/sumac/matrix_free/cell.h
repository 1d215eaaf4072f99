#pragma once

#include "sumac/matrix_free/face.h"

namespace sumac {

/// What a cell kernel is called with: one cell on a GPU, and one for each SIMD lane on a CPU. All
/// threads of a GPU team run the kernel together, so no branch in it may skip a call to an
/// evaluator, other than one that gets or submits at a point.
template <class Element>
class Cell : public BatchBase<Element, Element::dim> {
  using Base = BatchBase<Element, Element::dim>;

 public:
  using Base::Base;
  /// \cond INTERNAL
  static constexpr detail::EntityKind kind = detail::EntityKind::cell;
  /// \endcond

  /// Calls `visit(q)` for each quadrature point, in no fixed order. Take `q` as `auto`; `q.index`
  /// is its number in the cell, which is lexicographic on a quadrilateral or hexahedron.
  template <class Visit>
  SUMAC_FUNCTION void for_each_q_point(const Visit& visit) const {
    detail::visit_geometry(this->data, this->batch,
                           [&](const auto& geometry) { this->for_each_point_of(geometry, visit); });
  }

  template <class Point>
  SUMAC_FUNCTION auto quadrature_point(const Point& q) const {
    this->template require<update_quadrature_points>();
    return detail::position(this->data, this->batch, q.index);
  }

  /// Entry [d][e] is d xi_d / d x_e.
  template <class Point>
  SUMAC_FUNCTION auto inv_jacobian(const Point& q) const {
    this->template require<update_gradients>();
    return q.mapping.inv_jacobian();
  }
};

namespace detail {

/// What a kernel on entities of some kind is called with.
template <EntityKind kind, class Element>
using BatchOf = std::conditional_t<
    kind == EntityKind::cell, Cell<Element>,
    std::conditional_t<kind == EntityKind::boundary_face, Face<Element>, InteriorFace<Element>>>;

}  // namespace detail
}  // namespace sumac
