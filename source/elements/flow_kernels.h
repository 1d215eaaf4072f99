#pragma once

#include "flow_table.h"

namespace sumac::detail::compiled {

/// Taylor and Hood's element.
template <CellFamily family, int dim, int degree>
using FlowElement =
    MixedElement<DefaultElement<family, dim, degree, dim>, DefaultElement<family, dim, degree - 1>>;

template <CellFamily family, int dim, int degree>
FlowTable flow_table() {
  FlowTable table;
  table.flow = [](const DomainPointer<double>& domain,
                  const FlowCoefficients<double>& given) -> TermPointer<double> {
    using Compiled = FlowTerm<FlowElement<family, dim, degree>, /*tests_values=*/true,
                              /*is_separable=*/false, AnyElement<dim, dim>>;
    return std::make_unique<Compiled>(domain, given);
  };
  table.divergence = add_divergence<FlowElement<family, dim, degree>>;
  return table;
}

template <int degree>
FlowTable FlowKernels<degree>::on(ReferenceCell cell) {
  constexpr auto hypercube = CellFamily::hypercube;
  constexpr auto simplex = CellFamily::simplex;
  if (cell.is_simplex())
    return cell.dim == 2 ? flow_table<simplex, 2, degree>() : flow_table<simplex, 3, degree>();
  return cell.dim == 2 ? flow_table<hypercube, 2, degree>() : flow_table<hypercube, 3, degree>();
}

}  // namespace sumac::detail::compiled
