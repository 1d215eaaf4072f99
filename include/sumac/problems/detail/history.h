#pragma once

#include "sumac/operators/on_field.h"
#include "sumac/physics/detail/law.h"
#include "sumac/physics/detail/quantity_kernel.h"

namespace sumac::detail {

// As with `has_flux`, the member is found by its name alone.
struct HistoryName {
  int next_history;
};
template <class Law>
struct HistoryProbe : Law, HistoryName {};

template <class Law, class = void>
inline constexpr bool has_history = true;
template <class Law>
inline constexpr bool has_history<Law, std::void_t<decltype(&HistoryProbe<Law>::next_history)>> =
    false;

/// Whether a term holds a law with a history.
template <class Term>
inline constexpr bool keeps_history = false;
template <class Law, class... Captured>
inline constexpr bool keeps_history<Physics<EntityKind::cell, Law, Captured...>> = has_history<Law>;
template <class Term>
inline constexpr bool keeps_history<std::vector<Term>> = keeps_history<Term>;
template <int i, class Inner>
inline constexpr bool keeps_history<OnField<i, Inner>> = keeps_history<Inner>;

template <class Law, class... Arguments>
using HistoryCall =
    decltype(std::declval<const Law&>().next_history(std::declval<const Arguments&>()...));

/// A law's `next_history` as the function of a quantity.
template <class Law>
struct NextHistory {
  Law law;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, [[maybe_unused]] const Gradient& grad_u,
                                 const At& at) const {
    if constexpr (omits_gradient<HistoryCall, Law, U, Gradient, At>)
      return law.next_history(u, at);
    else
      return law.next_history(u, grad_u, at);
  }
};

template <class... Captured>
inline constexpr bool starts_with_point_data = false;
template <class... Others>
inline constexpr bool starts_with_point_data<PointData<double>, Others...> = true;

/// Advances the history of each law among the terms that has one. Collective.
class HistoryUpdates {
 public:
  template <class Element, class... Terms>
  explicit HistoryUpdates(const MatrixFree<Element>& matrix_free, const Terms&... terms) {
    (add(matrix_free, terms), ...);
  }

  void apply(const Vector<double>& u, double time) const {
    for (const auto& update : updates_) update(u, time);
  }

 private:
  template <class Element, class Term>
  void add([[maybe_unused]] const MatrixFree<Element>& matrix_free,
           [[maybe_unused]] const Term& term) {
    if constexpr (is_list<Term>)
      for (const auto& one : term) add(matrix_free, one);
  }

  template <class Element, int i, class Inner>
  void add(const MatrixFree<Element>& matrix_free, const OnField<i, Inner>& term) {
    updates_.emplace_back(
        [of_field = HistoryUpdates(matrix_free.template field<i>(), term.term)](
            const Vector<double>& u, double time) { of_field.apply(u.block(i), time); });
  }

  template <class Element, class Law, class... Captured>
  void add([[maybe_unused]] const MatrixFree<Element>& matrix_free,
           [[maybe_unused]] const Physics<EntityKind::cell, Law, Captured...>& term) {
    static_assert(!has_history<Law> || starts_with_point_data<Captured...>,
                  "sumac: a law with next_history takes its history, a PointData, as its first "
                  "coefficient: physics(law, history, ...)");
    if constexpr (has_history<Law> && starts_with_point_data<Captured...>) {
      const auto& domain = matrix_free.domain();
      const auto next = Quantity<NextHistory<Law>, Captured...>{{term.law}, term.coefficients}
                            .template with_tables<Element::dim>(domain);
      using On = QuantityOn<Cell<Element>, std::decay_t<decltype(next)>>;
      require_quantity_result(*domain, std::get<0>(next.coefficients), On::Kernel::n_entries);
      updates_.emplace_back([domain, next](const Vector<double>& u, double time) {
        On::evaluate(domain, next, std::get<0>(next.coefficients), &u, time);
      });
    }
  }

  std::vector<std::function<void(const Vector<double>&, double)>> updates_;
};

}  // namespace sumac::detail
