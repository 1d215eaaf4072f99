#pragma once

// An equation as the terms that the library's problems take. Linear parts are stock forms.

#include "run/equation.h"
#include "run/laws.h"
#include "sumac/operators/helmholtz.h"
#include "sumac/physics/elasticity.h"

namespace sumac::cli {

/// A list with the term that `make` returns if `is_needed`, and else an empty one.
template <class Make>
auto list_if(bool is_needed, const Make& make) {
  std::vector<decltype(make())> list;
  if (is_needed) list.push_back(make());
  return list;
}

inline bool is_zero(const Table& table) {
  return table.constants() && norm(*table.constants()) == 0;
}

template <int n_components>
auto constant_loads(const Table& table) {
  return list_if(table.constants() && !is_zero(table), [&] {
    const Point<3> source = table.constants().value();
    if constexpr (n_components == 1)
      return load(source[0]);
    else
      return physics(BodyForce<n_components>{source});
  });
}

inline auto tabulated_loads(const Table& table) {
  return list_if(!table.constants(), [&] { return load(table.data()); });
}

template <int n_components>
auto wall_load(const ReactionTerm& wall) {
  return boundary_physics(
      wall.patch->where,
      WallLoad<n_components>{wall.sum.on_device(), wall.patch->input->is_pressure});
}

/// `Law` is made of the wall's formulas.
template <class Law>
auto wall_term(const ReactionTerm& wall) {
  return boundary_physics(wall.patch->where, Law{wall.sum.on_device()});
}

inline auto wall_reactions(const Equation& equation) {
  std::vector<decltype(wall_term<ReactionLaw>(equation.reaction_terms[0]))> list;
  for (const ReactionTerm& term : equation.reaction_terms)
    if (term.patch && term.uses_u()) list.push_back(wall_term<ReactionLaw>(term));
  return list;
}

template <int n_components>
auto wall_loads(const Equation& equation) {
  std::vector<decltype(wall_load<n_components>(equation.reaction_terms[0]))> list;
  for (const ReactionTerm& term : equation.reaction_terms)
    if (term.patch && !term.uses_u() && !is_zero(term.load))
      list.push_back(wall_load<n_components>(term));
  return list;
}

/// Calls `use` with the stock form that has the gradients, in the present state.
template <int n_components, class Use>
auto with_stiffness(const Equation& equation, const Use& use) {
  const Factor& first = equation.stiffness().first;
  const Factor& second = equation.stiffness().second;
  if constexpr (n_components == 1)
    return std::visit([&](const auto& k) { return use(laplace(k)); }, first);
  else
    return first.index() == 0 ? use(elasticity(std::get<0>(first), std::get<0>(second)))
                              : use(elasticity(std::get<1>(first), std::get<1>(second)));
}

inline auto nonlinear_diffusion(const Equation& equation) {
  const Table& k = equation.modulus();
  const ReactionTerm& reaction = equation.reaction_terms[0];
  const NonlinearDiffusion law{
      k.reads_u() ? k.sum().on_device() : DeviceSum(),
      reaction.is_nonlinear() ? reaction.slope.sum().on_device() : DeviceSum()};
  const Table& k_slope = equation.diffusivity_slope() ? *equation.diffusivity_slope() : k;
  return physics(law, k.data(), k_slope.data(), reaction.slope.data(), reaction.load.data());
}

/// Calls `use(terms...)` with all terms of F. The first is the only term on the cells that uses u.
template <int n_components, class Use>
auto with_all_terms(const Equation& equation, const Use& use) {
  constexpr int n = n_components;
  const ReactionTerm& reaction = equation.reaction_terms[0];
  const auto with_loads = [&](const auto& main, const auto&... rest) {
    return use(main, constant_loads<n>(reaction.load), tabulated_loads(reaction.load),
               wall_loads<n>(equation), rest...);
  };
  if constexpr (n > 1) {
    return with_stiffness<n>(equation, with_loads);
  } else {
    const auto walls = wall_reactions(equation);
    if (equation.is_nonlinear_in_cells())
      return use(nonlinear_diffusion(equation), wall_loads<n>(equation), walls);
    const double* k = std::get_if<double>(&equation.stiffness().first);
    if (const auto slope = reaction.slope.constant(); k && slope)
      return with_loads(helmholtz(*k, *slope), walls);
    return with_loads(helmholtz(equation.modulus().data(), reaction.slope.data()), walls);
  }
}

}  // namespace sumac::cli
