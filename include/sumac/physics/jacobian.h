#pragma once

#include "sumac/physics/detail/jacobian_term.h"
#include "sumac/physics/physics.h"

namespace sumac {

/// The derivative of a term's residual at `u` and `time`, as a form for `Operator` and `Multigrid`.
/// They store it when they are made, and again in each `update()`; `u` must outlive them. A linear
/// form or kernel is its own derivative.
template <class Term, class Number>
auto jacobian(const Term& term, [[maybe_unused]] const Vector<Number>& u,
              [[maybe_unused]] Parameter time = {}) {
  if constexpr (detail::is_list<Term>)
    return detail::map_list(term, [&](const auto& one) { return jacobian(one, u, time); });
  else if constexpr (detail::is_on_field<Term>)
    return on_field<Term::field>(jacobian(term.term, u.block(Term::field), time));
  else if constexpr (detail::has_own_forms<Term>)
    return term.jacobian_form(&u, time);
  else if constexpr (detail::is_physics<Term>)
    return detail::JacobianForm<Term, Number>{{}, term, &u, time};
  else
    return term;
}

/// The derivative of a term's residual at u = 0. For a term that is linear in u, such as `robin`,
/// that is its matrix.
template <class Term>
auto jacobian(const Term& term, [[maybe_unused]] Parameter time = {}) {
  if constexpr (detail::is_list<Term>)
    return detail::map_list(term, [&](const auto& one) { return jacobian(one, time); });
  else if constexpr (detail::is_on_field<Term>)
    return on_field<Term::field>(jacobian(term.term, time));
  else if constexpr (detail::has_own_forms<Term>)
    return term.jacobian_form(nullptr, time);
  else if constexpr (detail::is_physics<Term>)
    return detail::JacobianForm<Term, void>{{}, term, nullptr, time};
  else
    return term;
}

template <class Term, class Number>
void jacobian(const Term& term, const Vector<Number>&& u, Parameter time = {}) = delete;

}  // namespace sumac
