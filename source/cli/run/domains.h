#pragma once

// The command learns the dimension and the kind of field from its input, so it holds the library's
// objects as variants.

#include <optional>
#include <variant>

#include "sumac/matrix_free/matrix_free.h"

namespace sumac::cli {

using AnySpace = std::variant<FunctionSpace<2>, FunctionSpace<3>>;

template <template <class> class Domain>
using ForAllFields = std::variant<Domain<AnyElement<2>>, Domain<AnyElement<3>>,
                                  Domain<AnyElement<2, 2>>, Domain<AnyElement<3, 3>>>;
using Cells = ForAllFields<MatrixFree>;
using Faces = ForAllFields<Boundary>;

template <int dim>
using WithPressure = MixedElement<AnyElement<dim, dim>, AnyElement<dim>>;
using MixedCells = std::variant<MatrixFree<WithPressure<2>>, MatrixFree<WithPressure<3>>>;

/// A scalar coefficient that is one number everywhere, or has a value at each quadrature point.
using Factor = std::variant<double, PointData<double>>;

template <class Domain>
struct ElementOfDomain;
template <template <class> class Domain, class Element>
struct ElementOfDomain<Domain<Element>> {
  using type = Element;
};

/// The element of a `MatrixFree` or a `Boundary`.
template <class Domain>
using ElementOf = typename ElementOfDomain<std::decay_t<Domain>>::type;

template <class Domain>
inline constexpr bool is_scalar = ElementOf<Domain>::n_components == 1;

/// Like std::visit, for a domain of a scalar field, as in diffusion. It compiles nothing for vector
/// fields.
template <class Function, template <class> class Domain>
auto visit_scalar(const Function& function, const ForAllFields<Domain>& domain) {
  return domain.index() == 0 ? function(std::get<0>(domain)) : function(std::get<1>(domain));
}

/// Like std::visit, for a domain of a vector field, as in elasticity and flow.
template <class Function, template <class> class Domain>
auto visit_vector(const Function& function, const ForAllFields<Domain>& domain) {
  return domain.index() == 2 ? function(std::get<2>(domain)) : function(std::get<3>(domain));
}

inline PointData<double> create_point_data(const Cells& cells) {
  return std::visit([](const auto& domain) { return domain.create_point_data(); }, cells);
}

/// The cells, or some of their boundary faces.
struct Region {
  Cells cells;
  std::optional<Faces> faces{};

  template <class Function>
  auto visit(const Function& function) const {
    return faces ? std::visit(function, *faces) : std::visit(function, cells);
  }
};

inline const std::shared_ptr<const IndexMap>& index_map_of(const Cells& cells) {
  return std::visit(
      [](const auto& domain) -> auto& { return domain.space().index_map(); }, cells);
}

}  // namespace sumac::cli
