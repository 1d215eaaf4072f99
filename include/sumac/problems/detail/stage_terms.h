#pragma once

// How the terms of a `TransientProblem` become the operator shift M + dF/du of an implicit stage.

#include <tuple>

#include "sumac/problems/capacity.h"
#include "sumac/problems/detail/linearization.h"
#include "sumac/problems/detail/transient_mass.h"

namespace sumac::detail {

/// The terms that are a capacity, or those that are not, as a tuple.
template <bool wants_capacity, class... Terms>
auto select_terms(const Terms&... terms) {
  [[maybe_unused]] const auto select = [](const auto& term) {
    if constexpr (is_capacity<std::decay_t<decltype(term)>> == wants_capacity)
      return std::tie(term);
    else
      return std::tuple();
  };
  return std::tuple_cat(select(terms)...);
}

/// The capacities of a mixed space, as a tuple of `FieldCapacity`.
template <class Element, class... Terms>
auto field_capacities(const MatrixFree<Element>& matrix_free,
                      const std::tuple<const Terms&...>& terms) {
  constexpr bool names_fields = sizeof...(Terms) > 0 && (is_on_field<Terms> && ...);
  static_assert(names_fields,
                "sumac: on a MixedElement, say which fields have a time derivative, as in "
                "on_field<0>(capacity(1))");
  if constexpr (names_fields) {
    static_assert((0 + ... + (1 << Terms::field)) == (0 | ... | (1 << Terms::field)),
                  "sumac: a field takes one capacity. Add the two up.");
    // Braces order the collective calls.
    return std::tuple{bind_field_capacity<Terms::field>(
        matrix_free, std::get<const Terms&>(terms).term.value)...};
  } else {
    return std::tuple();
  }
}

template <class Element, class... Terms>
auto capacity_among(const MatrixFree<Element>& matrix_free, const Terms&... terms) {
  constexpr std::size_t count = (0 + ... + std::size_t{is_capacity<Terms>});
  static_assert(count <= 1 || is_mixed<Element>,
                "sumac: a TransientProblem takes one capacity. Add the two up.");
  static_assert(count < sizeof...(Terms), "sumac: a TransientProblem needs a term for F");
  if constexpr (is_mixed<Element>)
    return field_capacities(matrix_free, select_terms<true>(terms...));
  else if constexpr (count == 0)
    return bind_capacity(matrix_free, 1.0);
  else
    return bind_capacity(matrix_free, std::get<0>(select_terms<true>(terms...)).value);
}

/// Subtracts shift c u from a law's source, where the shift and c are the coefficients i and i + 1.
/// It inherits the flux, if there is one.
template <class Law, int i>
struct WithCapacity : Law {
  /// Zero if all components share one capacity, and one otherwise.
  int capacity_stride;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& grad_u, const At& at) const {
    constexpr int n = n_numbers<U>;
    const Law& law = *this;
    U result = convert<U>(source_of(law, u, grad_u, at));
    for (int c = 0; c < n; ++c)
      flat(c, result) = flat(c, result) -
                        at.coefficient(i) * at.coefficient(i + 1, c * capacity_stride) * flat(c, u);
    return result;
  }
};

struct EmptyLaw {};

inline bool has_components(double /*capacity*/) { return false; }
inline bool has_components(const PointData<double>& capacity) { return capacity.n_entries() > 1; }

template <class Law, class... Captured, class Value>
auto law_with_capacity(const Law& law, const std::tuple<Captured...>& coefficients, Parameter shift,
                       const Value& capacity) {
  return Physics<EntityKind::cell, WithCapacity<Law, sizeof...(Captured)>, Captured..., Parameter,
                 CapturedForLaw<Value>>{
      {law, has_components(capacity) ? 1 : 0},
      std::tuple_cat(coefficients, std::tuple(shift, capture_for_law(capacity))),
      {}};
}

template <class Term>
inline constexpr bool is_cell_physics = false;
template <class Law, class... Captured>
inline constexpr bool is_cell_physics<Physics<EntityKind::cell, Law, Captured...>> = true;

template <class Term, class Value, class = void>
inline constexpr bool is_stock_form = false;
template <class Term, class Value>
inline constexpr bool is_stock_form<
    Term, Value,
    std::void_t<decltype(add_mass(std::declval<Term>(), Parameter(), std::declval<Value>()))>> =
    true;

/// If the first term is a stock form or physics on the cells, shift M is merged into it. That saves
/// a pass over the cells.
template <class Choice, class Element, class Value, bool may_have_components, class First,
          class... Rest>
Linearization stage_linearization(const Choice& choice, const MatrixFree<Element>& matrix_free,
                                  const BoundCapacity<Value, may_have_components>& capacity,
                                  Parameter shift, const First& first, const Rest&... rest) {
  constexpr bool takes_laws = !is_any_element<Element> || Element::n_components == 1;
  const Value& c = capacity.value;
  [[maybe_unused]] const auto mass_as_law = law_with_capacity(EmptyLaw(), std::tuple(), shift, c);
  if constexpr (is_stock_form<First, Value>) {
    if constexpr (may_have_components)
      if (has_components(c)) return {choice, matrix_free, first, rest..., mass_as_law};
    return {choice, matrix_free, add_mass(first, shift, c), rest...};
  } else if constexpr (!takes_laws) {
    return {choice, matrix_free, first, rest..., add_mass(laplace(0.0), shift, c)};
  } else if constexpr (is_cell_physics<First>) {
    return {choice, matrix_free, law_with_capacity(first.law, first.coefficients, shift, c),
            rest...};
  } else {
    return {choice, matrix_free, first, rest..., mass_as_law};
  }
}

/// On a mixed space, each field's M is a term of its own. The velocity's M is merged into a term of
/// flow, which also tells its preconditioner the length of the step.
template <class Choice, class Element, class First, class... Others, class... Terms>
Linearization stage_linearization(const Choice& choice, const MatrixFree<Element>& matrix_free,
                                  const std::tuple<First, Others...>& capacities, Parameter shift,
                                  const Terms&... terms) {
  const auto mass_of = [&](const auto& capacity) {
    return on_field<std::decay_t<decltype(capacity)>::field>(
        add_mass(mass(0.0), shift, capacity.value));
  };
  const First& first = std::get<0>(capacities);
  if constexpr (First::field == 0 && (0 + ... + int{is_flow_term<Terms>}) == 1) {
    const auto with_mass = [&](const auto& term) {
      if constexpr (is_flow_term<std::decay_t<decltype(term)>>)
        return add_mass(term, shift, first.value);
      else
        return term;
    };
    return {choice, matrix_free, with_mass(terms)..., mass_of(std::get<Others>(capacities))...};
  } else {
    return {choice, matrix_free, terms..., mass_of(first),
            mass_of(std::get<Others>(capacities))...};
  }
}

}  // namespace sumac::detail
