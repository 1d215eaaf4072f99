#pragma once

// The terms of an equation that has a pressure. All but the loads are stock forms.

#include "run/terms.h"
#include "sumac/operators/on_field.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/outflow.h"

namespace sumac::cli {

/// Calls `use` with the term on the cells that couples u and the pressure. It follows the
/// equation's data, and so must not outlive that.
template <bool may_be_elastic = true, class Use>
auto with_coupling(const Equation& equation, const Use& use) {
  const Problem& problem = equation.layout.problem;
  const auto with = [&](const auto& first, const auto& second) {
    if constexpr (may_be_elastic)
      if (problem.is_elasticity) return use(mixed_elasticity(first, second));
    return problem.has_convection ? use(navier_stokes(first, second)) : use(stokes(first));
  };
  const Factor& first = equation.stiffness().first;
  const Factor& second = equation.stiffness().second;
  return first.index() == 0 ? with(std::cref(std::get<0>(first)), std::cref(std::get<0>(second)))
                            : with(std::get<1>(first), std::get<1>(second));
}

/// A constant viscosity is stored at the points too, as the faces are few.
inline auto outflow_through(const Outlet& outlet) {
  return outflow(outlet.patch->where, outlet.viscosity.data());
}

inline auto outflows(const Equation& equation) {
  std::vector<decltype(outflow_through(equation.outlets[0]))> list;
  list.reserve(equation.outlets.size());
  for (const Outlet& outlet : equation.outlets) list.push_back(outflow_through(outlet));
  return list;
}

/// Calls `use(terms...)` with all terms of F.
template <int dim, bool may_be_elastic, class Use>
auto with_mixed_terms(const Equation& equation, const Use& use) {
  const Table& source = equation.reaction_terms[0].load;
  return with_coupling<may_be_elastic>(equation, [&](const auto& coupling) {
    return use(coupling, outflows(equation), on_field<0>(constant_loads<dim>(source)),
               on_field<0>(tabulated_loads(source)), on_field<0>(wall_loads<dim>(equation)));
  });
}

}  // namespace sumac::cli
