#pragma once

#include "sumac/matrix_free/color.h"
#include "sumac/matrix_free/detail/basis.h"

namespace sumac {

/// What the kernels of one color see: its arrays on the device, and the element's tables.
template <class Element>
struct Data : Color<typename Element::Number> {
  /// \cond INTERNAL
  explicit Data(const Color<typename Element::Number>& color)
      : Color<typename Element::Number>(color), basis(basis_of(color)) {}

  std::conditional_t<detail::is_simplex<Element>, detail::SimplexBasis<typename Element::Number>,
                     detail::HypercubeBasis<Element>>
      basis;

 private:
  static decltype(basis) basis_of([[maybe_unused]] const Color<typename Element::Number>& color) {
    if constexpr (detail::is_simplex<Element>)
      return {color.simplex_table.data()};
    else
      return detail::HypercubeBasis<Element>::get();
  }
  /// \endcond
};

}  // namespace sumac
