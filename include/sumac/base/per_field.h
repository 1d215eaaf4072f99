#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "sumac/base/macros.h"

namespace sumac {
namespace detail {

/// One of the bases from which a tuple is made. A std::tuple would not work on a GPU.
template <std::size_t i, class T>
struct Member {
  T value;
};

template <std::size_t i, class T>
SUMAC_FUNCTION T& member(Member<i, T>& tuple) {
  return tuple.value;
}

template <std::size_t i, class T>
SUMAC_FUNCTION const T& member(const Member<i, T>& tuple) {
  return tuple.value;
}

template <class Indices, class... Types>
struct Members;

template <std::size_t... i, class... Types>
struct Members<std::index_sequence<i...>, Types...> : Member<i, Types>... {
  SUMAC_FUNCTION explicit Members(const Types&... values) : Member<i, Types>{values}... {}
};

template <std::size_t i, class... Types>
using NthType = std::tuple_element_t<i, std::tuple<Types...>>;

}  // namespace detail

/// A number or a `Tensor` for each field of a coupled law. Make one as `PerField{a, b}`, and take
/// it apart with `const auto& [a, b] = fields;`.
template <class... Types>
class PerField : private detail::Members<std::index_sequence_for<Types...>, Types...> {
 public:
  SUMAC_FUNCTION PerField(const Types&... values)
      : detail::Members<std::index_sequence_for<Types...>, Types...>(values...) {}

  template <std::size_t i>
  SUMAC_FUNCTION const detail::NthType<i, Types...>& get() const {
    return detail::Member<i, detail::NthType<i, Types...>>::value;
  }
};

/// Stands in a `PerField` for a field whose equation has no flux, or no source.
struct NoTerm {};

}  // namespace sumac

/// \cond INTERNAL
template <class... Types>
struct std::tuple_size<sumac::PerField<Types...>>
    : std::integral_constant<std::size_t, sizeof...(Types)> {};

template <std::size_t i, class... Types>
struct std::tuple_element<i, sumac::PerField<Types...>> {
  using type = const sumac::detail::NthType<i, Types...>;
};
/// \endcond
