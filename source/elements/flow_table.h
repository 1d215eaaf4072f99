#pragma once

#include "kernel_table.h"
#include "sumac/physics/detail/divergence_kernel.h"
#include "sumac/physics/detail/flow_term.h"

namespace sumac::detail::compiled {

/// The velocity degrees for which flow is compiled, if `AnyElement` has them.
inline constexpr int min_flow_degree = 2;
inline constexpr int max_flow_degree = 4;

/// The kernels for a velocity with a pressure of one degree less.
struct FlowTable {
  TermPointer<double> (*flow)(const DomainPointer<double>&,
                              const FlowCoefficients<double>&) = nullptr;
  AddDivergence divergence = nullptr;
};

template <int degree>
struct FlowKernels {
  static FlowTable on(ReferenceCell cell);
};

}  // namespace sumac::detail::compiled
