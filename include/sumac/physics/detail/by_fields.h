#pragma once

// Kernels see the fields of a mixed space as one field with all their components. A user's law or
// quantity sees a `PerField`.

#include "sumac/matrix_free/detail/all_fields.h"
#include "sumac/physics/detail/law.h"

namespace sumac::detail {

template <class Mixed, class T, int n, int... i>
SUMAC_FUNCTION auto split_fields(const Tensor<T, n>& all, std::integer_sequence<int, i...>) {
  return PerField<decltype(field_part<Mixed, i>(all))...>(field_part<Mixed, i>(all)...);
}

/// The values or gradients of all components, as a law on `Element` takes them.
template <class Element, class All>
SUMAC_FUNCTION auto by_fields(const All& all) {
  if constexpr (is_mixed<Element> && is_tensor<All>)
    return split_fields<Element>(all, FieldIndices<Element>());
  else
    return all;
}

template <class Result>
inline constexpr int n_returned_fields = 0;

template <class... Types>
inline constexpr int n_returned_fields<PerField<Types...>> = sizeof...(Types);

/// What a coupled law returned, as a tensor with an entry for each component of all fields.
template <class Mixed, class All, class Result, int... i>
SUMAC_FUNCTION All join_parts([[maybe_unused]] const Result& result,
                              std::integer_sequence<int, i...>) {
  static_assert(std::is_same_v<Result, Nothing> || n_returned_fields<Result> == Mixed::n_fields,
                "sumac: a coupled law returns a PerField with an entry for each field, as in "
                "PerField{stress, NoTerm()}. Give a law of one field to on_field<i>.");
  All all{};
  if constexpr (n_returned_fields<Result> == Mixed::n_fields)
    (set_field_part<Mixed, i>(
         all, convert<decltype(field_part<Mixed, i>(all))>(result.template get<i>())),
     ...);
  return all;
}

/// A coupled law's source, as one tensor with the components of all fields.
template <class Law, class Mixed>
struct CoupledSource {
  using TakesAllComponents = void;

  Law law;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& grad_u, const At& at) const {
    return join_parts<Mixed, U>(source_of(law, by_fields<Mixed>(u), by_fields<Mixed>(grad_u), at),
                                FieldIndices<Mixed>());
  }
};

template <class Law, class Mixed>
struct CoupledFluxAndSource : CoupledSource<Law, Mixed> {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Gradient flux(const U& u, const Gradient& grad_u, const At& at) const {
    return join_parts<Mixed, Gradient>(
        flux_of(this->law, by_fields<Mixed>(u), by_fields<Mixed>(grad_u), at),
        FieldIndices<Mixed>());
  }
};

template <class Law, class = void>
inline constexpr bool takes_all_components = false;

template <class Law>
inline constexpr bool takes_all_components<Law, typename Law::TakesAllComponents> = true;

struct Load;
struct Robin;
struct Inflow;

/// A law as the kernels on `Element` call it.
template <class Element, class Law>
auto law_on(const Law& law) {
  if constexpr (std::is_same_v<Law, Load> || std::is_same_v<Law, Robin> ||
                std::is_same_v<Law, Inflow>)
    require_one_field<Element>();
  static_assert(!is_mixed<Element> || !is_any_element<Element>,
                "sumac: a coupled law is compiled for the degrees of its fields, so name those "
                "with Element or SimplexElement.");
  if constexpr (!is_mixed<Element> || takes_all_components<Law>)
    return law;
  else if constexpr (has_flux<Law>)
    return CoupledFluxAndSource<Law, Element>{{law}};
  else
    return CoupledSource<Law, Element>{law};
}

template <class Element, class Law>
using LawOn = decltype(law_on<Element>(std::declval<const Law&>()));

}  // namespace sumac::detail
