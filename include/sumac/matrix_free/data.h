#pragma once

#include "sumac/matrix_free/color.h"
#include "sumac/matrix_free/detail/basis.h"

namespace sumac {

/// What the kernels of one color see: its arrays on the device, and the element's 1D tables.
template <class Element>
struct Data : Color<typename Element::Number> {
  /// \cond INTERNAL
  explicit Data(const Color<typename Element::Number>& color)
      : Color<typename Element::Number>(color), basis(detail::Basis<Element>::get()) {}

  detail::Basis<Element> basis;
  /// \endcond
};

}  // namespace sumac
