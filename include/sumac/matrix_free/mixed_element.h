#pragma once

#include "sumac/base/per_field.h"
#include "sumac/matrix_free/any_element.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac {
namespace detail {

/// The first of the elements that has the most quadrature points.
template <class First, class... Others>
constexpr auto with_most_points() {
  if constexpr (is_any_element<First>)
    return First();  // NOLINT(bugprone-branch-clone)
  else if constexpr (((First::n_points >= Others::n_points) && ...))
    return First();
  else
    return with_most_points<Others...>();
}

template <class A, class B>
constexpr bool are_of_one_family() {
  if constexpr (is_any_element<A> || is_any_element<B>)
    return is_any_element<A> && is_any_element<B>;
  else
    return A::family == B::family;
}

}  // namespace detail

/// The element of a `MixedSpace`, with one for each field. All get the quadrature of the one that
/// has the most points.
///
/// Of `AnyElement`s it takes only a vector and then a scalar, for the stock forms of flow. The
/// scalar's degree is then one lower.
template <class First, class... Others>
struct MixedElement {
  static constexpr int dim = First::dim;
  static constexpr int n_fields = 1 + sizeof...(Others);
  /// The number of components of all fields together.
  static constexpr int n_components = (First::n_components + ... + Others::n_components);
  using Number = typename First::Number;

  static_assert(n_fields >= 2 && n_fields <= detail::max_fields,
                "sumac: a MixedElement takes from 2 to 8 elements");
  static_assert(((Others::dim == dim && std::is_same_v<typename Others::Number, Number> &&
                  detail::are_of_one_family<First, Others>()) &&
                 ...),
                "sumac: the elements of a MixedElement must agree in dimension and precision, and "
                "be all Element, all SimplexElement or all AnyElement");
  static_assert(!detail::is_any_element<First> ||
                    (n_fields == 2 && First::n_components == dim && n_components == dim + 1 &&
                     std::is_same_v<Number, double>),
                "sumac: of AnyElements, a MixedElement takes only a vector and then a scalar, in "
                "double. For other fields, name the degrees with Element or SimplexElement.");

  /// The element of field i, with the common quadrature.
  template <int i>
  using Field = typename detail::NthType<i, First, Others...>::template WithPointsOf<
      decltype(detail::with_most_points<First, Others...>())>;

  /// \cond INTERNAL
  static constexpr int most_components = std::max({First::n_components, Others::n_components...});

  /// Where field i starts, if the components of all fields are counted in a row.
  static constexpr SUMAC_FUNCTION int first_component(int i) {
    const int counts[] = {First::n_components, Others::n_components...};
    int sum = 0;
    for (int earlier = 0; earlier < i; ++earlier) sum += counts[earlier];
    return sum;
  }
  /// \endcond
};

namespace detail {

template <class Element>
inline constexpr int n_fields_of = 1;

template <class... Elements>
inline constexpr int n_fields_of<MixedElement<Elements...>> = sizeof...(Elements);

template <class Element>
inline constexpr bool is_mixed = n_fields_of<Element> > 1;

template <class First, class... Others>
inline constexpr bool is_any_element<MixedElement<First, Others...>> = is_any_element<First>;

template <class Element>
inline constexpr bool has_discontinuous_field = Element::is_discontinuous;
template <class... Elements>
inline constexpr bool has_discontinuous_field<MixedElement<Elements...>> =
    (Elements::is_discontinuous || ...);

template <class Mixed>
using FieldIndices = std::make_integer_sequence<int, Mixed::n_fields>;

/// The element of one field inside a coupled kernel. It tells an evaluator which handle is its own.
template <class Mixed, int i>
struct FieldElement : Mixed::template Field<i> {
  static constexpr int field = i;
};

// All fields share one team of threads.
template <class Mixed, int i>
inline constexpr int components_of_team<FieldElement<Mixed, i>> = Mixed::most_components;

}  // namespace detail
}  // namespace sumac
