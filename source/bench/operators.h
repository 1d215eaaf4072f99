#pragma once

#include "bench/problem.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::bench {

// The two user kernels are as doc/kernels.md teaches them.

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

struct Mass {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) { phi.submit_value(phi.get_value(q), q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

template <int degree>
Operator<double> Operators<degree>::make(const FunctionSpace<3>& space, Problem problem,
                                         bool user_kernel, MatrixFreeOptions options) {
  options.update_flags = !user_kernel              ? update_nothing
                         : problem == Problem::bp1 ? update_JxW_values
                                                   : update_JxW_values | update_gradients;
  if (problem == Problem::bp5) {
    const MatrixFree<Element<3, degree, 1, degree + 1, double, Quadrature::gauss_lobatto>>
        collocated(space, options);
    return user_kernel ? Operator(collocated, Laplace{}) : Operator(collocated, laplace());
  }
  const MatrixFree<Element<3, degree, 1, degree + 2>> gauss(space, options);
  if (problem == Problem::bp1)
    return user_kernel ? Operator(gauss, Mass{}) : Operator(gauss, mass());
  return user_kernel ? Operator(gauss, Laplace{}) : Operator(gauss, laplace());
}

}  // namespace sumac::bench
