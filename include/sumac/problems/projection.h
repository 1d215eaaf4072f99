#pragma once

#include "sumac/physics/quantity.h"

namespace sumac {
namespace detail {

Vector<double> project(const SpaceArrays& target, const PointData<double>& data);

}  // namespace detail

/// The L2 projection of `data` from the cells of a `MatrixFree` onto `target`, a space on the same
/// mesh with a component for each entry. It uses the data's quadrature, so the target's degree can
/// be at most that which the quadrature is the default for. Dirichlet conditions play no part.
/// Collective.
template <int dim>
Vector<double> project(const FunctionSpace<dim>& target, const PointData<double>& data) {
  return detail::project(*target.arrays(), data);
}

/// The L2 projection of a quantity of `u`.
template <class Element, class... Parts>
Vector<double> project(const FunctionSpace<Element::dim>& target,
                       const MatrixFree<Element>& matrix_free,
                       const detail::Quantity<Parts...>& quantity, const Vector<double>& u,
                       double time = 0) {
  static_assert(std::is_same_v<typename Element::Number, double>,
                "sumac: a projection needs an element in double");
  using On = detail::QuantityOn<Cell<Element>, detail::Quantity<Parts...>>;
  return project(target, On::tabulate(matrix_free.domain(), quantity, &u, time));
}

/// The L2 projection of a quantity that is a `function(at)`, and so needs no `u`.
template <class Element, class... Parts>
Vector<double> project(const FunctionSpace<Element::dim>& target,
                       const MatrixFree<Element>& matrix_free,
                       const detail::Quantity<Parts...>& quantity, double time = 0) {
  static_assert(std::is_same_v<typename Element::Number, double>,
                "sumac: a projection needs an element in double");
  using On = detail::QuantityOn<Cell<Element>, detail::Quantity<Parts...>>;
  On::require_no_field();
  return project(target, On::tabulate(matrix_free.domain(), quantity, nullptr, time));
}

}  // namespace sumac
