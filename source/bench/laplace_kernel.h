#pragma once

#include "sumac/matrix_free/matrix_free.h"

namespace sumac::bench {

/// A user's kernel, as doc/kernels.md teaches it.
struct Laplace {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point([&](auto q) { phi.submit_gradient(phi.get_gradient(q), q); });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

}  // namespace sumac::bench
