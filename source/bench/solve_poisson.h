#pragma once

#include "solve.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::bench {

struct Load {
  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst, Data f) const {
    FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) { phi.submit_value(f(q), q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

template <int degree>
Poisson PoissonOfDegree<degree>::make(const FunctionSpace<3>& space, Function source) {
  const MatrixFree<Element<3, degree>> matrix_free(space, {update_JxW_values});
  auto load = matrix_free.create_vector();
  matrix_free.cell_loop(Load{}, matrix_free.create_vector(), load, matrix_free.tabulate(source));
  return {Operator(matrix_free, laplace()), std::move(load),
          [matrix_free](const MultigridOptions& options) {
            return Multigrid(options, matrix_free, laplace());
          }};
}

}  // namespace sumac::bench
