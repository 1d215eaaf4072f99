#pragma once

#include <vector>

#include "sumac/matrix_free/cell.h"

namespace sumac {

/// An element that, unlike `Element` and `SimplexElement`, takes the degree and the kind of cell
/// from the space at run time, with the default quadrature. It serves stock forms and pointwise
/// physics, whose kernels come from the library `sumac::elements`, so link that.
template <int dim_, int n_components_ = 1, class Number_ = double>
struct AnyElement {
  static constexpr int dim = dim_;
  static constexpr int n_components = n_components_;
  using Number = Number_;
  static constexpr bool is_collocated = false;

  /// \cond INTERNAL
  static constexpr bool is_discontinuous = false;
  template <class Other>
  using WithNumber = AnyElement<dim, n_components, Other>;
  template <class Other>
  using WithPointsOf = AnyElement;
  /// \endcond

  static_assert(dim == 2 || dim == 3, "sumac: the dimension must be 2 or 3");
  static_assert(n_components == 1 || n_components == dim,
                "sumac: an AnyElement has 1 or dim components. For others, name the degree with "
                "Element or SimplexElement.");
  static_assert(std::is_same_v<Number, double> || std::is_same_v<Number, float>,
                "sumac: the number type must be double or float");
};

/// The degrees that an `AnyElement` can have, in ascending order: those of the CMake variable
/// `SUMAC_DEGREES`, and those that multigrid and the pressure of a flow need below them.
std::vector<int> built_degrees();

namespace detail {

template <class Element>
inline constexpr bool is_any_element = false;
template <int dim, int n_components, class Number>
inline constexpr bool is_any_element<AnyElement<dim, n_components, Number>> = true;

/// Throws unless the degree is among the `built_degrees`.
void require_built_degree(int degree);

/// Refuses an `AnyElement` at compile time. Each function that takes a user's kernel calls this.
template <class Element>
constexpr bool check_degree_is_named() {
  static_assert(!is_any_element<Element>,
                "sumac: a kernel of your own is compiled for one degree, so it cannot run on an "
                "AnyElement. Use Element or SimplexElement, or write it as pointwise physics.");
  return !is_any_element<Element>;
}

/// No kernel is called with the cells or faces of an `AnyElement`, so they only name a domain.
template <class Element_, EntityKind kind_>
struct AnyBatch {
  using Element = Element_;
  static constexpr int dim = Element::dim;
  static constexpr int n_components = Element::n_components;
  static constexpr EntityKind kind = kind_;
};

}  // namespace detail

/// \cond INTERNAL
template <int dim_, int n, class Number>
class Cell<AnyElement<dim_, n, Number>>
    : public detail::AnyBatch<AnyElement<dim_, n, Number>, detail::EntityKind::cell> {};

template <int dim_, int n, class Number>
class Face<AnyElement<dim_, n, Number>>
    : public detail::AnyBatch<AnyElement<dim_, n, Number>, detail::EntityKind::boundary_face> {};
/// \endcond

}  // namespace sumac
