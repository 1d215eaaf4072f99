#pragma once

#include "sumac/physics/at.h"

namespace sumac::detail {

/// Whether a quantity is `function(u, grad_u, at)` or `function(u, at)`, and not `function(at)`.
template <class Function, class At>
inline constexpr bool reads_field = !std::is_invocable_v<const Function&, const At&>;

template <class Function, class U, class At>
inline constexpr bool reads_only_value = std::is_invocable_v<const Function&, const U&, const At&>;

/// Evaluates a quantity at one point, whichever of the three signatures it has.
template <class Function, class U, class Gradient, class At>
SUMAC_FUNCTION auto value_of(const Function& function, [[maybe_unused]] const U& u,
                             [[maybe_unused]] const Gradient& grad_u, const At& at) {
  if constexpr (!reads_field<Function, At>)
    return function(at);
  else if constexpr (reads_only_value<Function, U, At>)
    return function(u, at);
  else
    return function(u, grad_u, at);
}

/// A function of the state at a point, with its coefficients as `capture_for_law` gives them.
template <class Function_, class... Captured>
struct Quantity {
  using Function = Function_;
  static constexpr int n_coefficients = sizeof...(Captured);

  Function function;
  std::tuple<Captured...> coefficients;

  /// Collective. Tabulates the coefficients that are functions.
  template <int dim, class Number>
  LawInputs<Number, n_coefficients> bind_inputs(const DomainPointer<Number>& domain,
                                                double time) const {
    [[maybe_unused]] SameInputs inputs;
    return std::apply(
        [&](const auto&... captured) {
          return LawInputs<Number, n_coefficients>{
              time, domain->n_points(), {bind_coefficient<dim>(domain, inputs, captured)...}};
        },
        coefficients);
  }

  /// Collective. The same quantity with its functions tabulated, for many evaluations on `domain`.
  template <int dim, class Number>
  auto with_tables(const DomainPointer<Number>& domain) const {
    [[maybe_unused]] SameInputs inputs;
    const auto tabulated = [&](const auto& captured) {
      if constexpr (std::is_same_v<decltype(captured), const Parameter&>)
        return captured;
      else
        return resolve<dim>(domain, inputs, captured);
    };
    return std::apply(
        [&](const auto&... captured) {
          return Quantity<Function, decltype(tabulated(captured))...>{function,
                                                                      {tabulated(captured)...}};
        },
        coefficients);
  }
};

}  // namespace sumac::detail
