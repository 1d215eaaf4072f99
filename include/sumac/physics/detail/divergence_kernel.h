#pragma once

#include "sumac/matrix_free/matrix_free.h"

namespace sumac::detail {

/// The integral of -q div u: the block of a flow that takes the velocity to the pressure's rows.
struct DivergenceKernel {
  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<double> src, Target<double> dst) const {
    FEEvaluation u(field_of<0>(cell));
    FEEvaluation p(field_of<1>(cell));
    u.read_dof_values(src);
    u.evaluate(gradients);
    cell.for_each_q_point([&](auto q) { p.submit_value(-u.get_divergence(q), q); });
    p.integrate(values);
    p.distribute_local_to_global(dst);
  }
};

/// Runs the `DivergenceKernel` on a color of a mixed domain.
using AddDivergence = void (*)(const Color<double>& color, BatchRange batches,
                               const Source<double>& velocity, const Target<double>& pressure);

template <class Mixed>
void add_divergence(const Color<double>& color, BatchRange batches, const Source<double>& velocity,
                    const Target<double>& pressure) {
  launch_kernel<Cell<Mixed>>(color, batches, DivergenceKernel(), velocity, pressure);
}

namespace compiled {

/// The `add_divergence` for a `MixedElement` of `AnyElement`s, from the library sumac::elements.
AddDivergence divergence_on(const Domain<double>& domain);

}  // namespace compiled
}  // namespace sumac::detail
