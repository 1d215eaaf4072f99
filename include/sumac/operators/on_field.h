#pragma once

#include "sumac/operators/form.h"

namespace sumac {
namespace detail {

template <int i, class Inner>
struct OnField : Form {
  static constexpr int field = i;

  Inner term;

  template <class Element, class Inputs>
  std::unique_ptr<Term<typename Element::Number>> bind(const MatrixFree<Element>& matrix_free,
                                                       Inputs& inputs) const {
    auto bound = bind_form(term, matrix_free.template field<i>(), inputs);
    bound->place_in(matrix_free.domain(), i);
    return bound;
  }
};

template <class Term>
inline constexpr bool is_on_field = false;

template <int i, class Inner>
inline constexpr bool is_on_field<OnField<i, Inner>> = true;

template <int i, class Inner>
inline constexpr bool is_physics<OnField<i, Inner>> = is_physics<Inner>;

}  // namespace detail

/// Among the terms on a `MixedSpace`, one that is written for field i alone, as in
/// `on_field<0>(traction({"outlet"}, t))`. It may be any term, or a std::vector of them.
template <int i, class Term>
auto on_field(const Term& term) {
  if constexpr (detail::is_list<Term>)
    return detail::map_list(term, [](const auto& one) { return on_field<i>(one); });
  else
    return detail::OnField<i, Term>{{}, term};
}

}  // namespace sumac
