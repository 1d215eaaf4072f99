#pragma once

// What the signatures and return types of a law tell about the kernels that it needs.

#include "sumac/physics/detail/by_fields.h"

namespace sumac::detail {

/// A dummy quadrature point for an `At`, in calls of a law within `decltype`.
template <class Number, int dim_, EntityKind kind_>
struct UnevaluatedSite {
  static constexpr int dim = dim_;
  static constexpr EntityKind kind = kind_;
  using Value = Simd<Number>;

  SUMAC_FUNCTION Point<dim, Value> point() const { return {}; }
  SUMAC_FUNCTION Tensor<Value, dim> normal() const { return {}; }
  SUMAC_FUNCTION Matrix<Value, dim> inv_jacobian() const { return {}; }
  SUMAC_FUNCTION bool on_simplex() const { return false; }
  SUMAC_FUNCTION Value material() const { return 0; }
  SUMAC_FUNCTION Value cell_size() const { return 0; }
  SUMAC_FUNCTION UnevaluatedSite inner() const { return {}; }
  SUMAC_FUNCTION UnevaluatedSite outer() const { return {}; }
  SUMAC_FUNCTION std::size_t batch() const { return 0; }
  SUMAC_FUNCTION std::size_t index() const { return 0; }
};

/// The arguments with which a residual on `Element` calls a user's law.
template <class Element, class Physics>
struct LawArguments {
  using Number = typename Element::Number;
  using Fields = std::conditional_t<takes_all_components<typename Physics::Law>, void, Element>;
  template <class T>
  using ByFields = decltype(by_fields<Fields>(PerComponent<T, Element::n_components>()));

  using U = ByFields<Simd<Number>>;
  using Gradient = ByFields<Tensor<Simd<Number>, Element::dim>>;
  template <EntityKind kind>
  using AtOn = At<UnevaluatedSite<Number, Element::dim, kind>,
                  DeviceInputs<Number, Physics::n_coefficients>>;
};

/// Whether the flux or the source takes `grad_u`.
template <class Element, class Physics>
constexpr bool reads_gradient() {
  if constexpr (Physics::kind == EntityKind::cell) {
    using Law = typename Physics::Law;
    using U = typename LawArguments<Element, Physics>::U;
    using Gradient = typename LawArguments<Element, Physics>::Gradient;
    using Place = typename LawArguments<Element, Physics>::template AtOn<EntityKind::cell>;
    return (has_flux<Law> && !omits_gradient<FluxCall, Law, U, Gradient, Place>) ||
           (has_source<Law> && !omits_gradient<SourceCall, Law, U, Gradient, Place>);
  } else {
    return false;
  }
}

/// Whether a flux of the type `Flux` acts on a discontinuous field.
template <class Element, class Flux>
inline constexpr bool acts_on_discontinuous_field =
    has_discontinuous_field<Element> && !std::is_same_v<Flux, Nothing> &&
    !std::is_same_v<Flux, NoTerm>;

/// Whether any part of a coupled flux acts on a discontinuous field. It is also true for a wrong
/// number of parts, so that `join_parts` reports that error.
template <class... Elements, class... Parts>
constexpr bool acts_on_any_field(const MixedElement<Elements...>* /*element*/,
                                 const PerField<Parts...>* /*flux*/) {
  if constexpr (sizeof...(Elements) == sizeof...(Parts))
    return (acts_on_discontinuous_field<Elements, Parts> || ...);
  else
    return true;
}

template <class... Elements, class... Parts>
inline constexpr bool acts_on_discontinuous_field<MixedElement<Elements...>, PerField<Parts...>> =
    acts_on_any_field(static_cast<const MixedElement<Elements...>*>(nullptr),
                      static_cast<const PerField<Parts...>*>(nullptr));

/// A template of the law alone, so that all terms and multigrid levels together give one error.
template <class Law>
constexpr void refuse_uncoupled_cells() {
  static_assert(!sizeof(Law),
                "sumac: on a discontinuous field, a flux leaves the cells uncoupled unless the law "
                "also has numerical_flux(u_inner, u_outer, at). If other terms couple them, let "
                "that return NoTerm().");
}

/// Whether some physics has a term on the interior faces of `Element`.
template <class Element, class Physics>
constexpr bool has_face_term() {
  using Law = typename Physics::Law;
  if constexpr (Physics::kind != EntityKind::cell || !has_discontinuous_field<Element>) {
    return false;
  } else {
    using Arguments = LawArguments<Element, Physics>;
    using U = typename Arguments::U;
    if constexpr (has_numerical_flux<Law>) {
      using Place = typename Arguments::template AtOn<EntityKind::interior_face>;
      using Flux = decltype(std::declval<const Law&>().numerical_flux(
          std::declval<const U&>(), std::declval<const U&>(), std::declval<const Place&>()));
      return acts_on_discontinuous_field<Element, Flux>;
    } else {
      using Place = typename Arguments::template AtOn<EntityKind::cell>;
      using Flux =
          decltype(flux_of(std::declval<Law>(), std::declval<U>(),
                           std::declval<typename Arguments::Gradient>(), std::declval<Place>()));
      if constexpr (acts_on_discontinuous_field<Element, Flux>) refuse_uncoupled_cells<Law>();
      return false;
    }
  }
}

}  // namespace sumac::detail
