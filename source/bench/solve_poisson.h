#pragma once

#include "extern_terms.h"
#include "load_kernel.h"
#include "solve.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::bench {

template <int degree>
Poisson PoissonOfDegree<degree>::make(const FunctionSpace<3>& space, Function source) {
  const MatrixFree<Element<3, degree>> matrix_free(space, {update_JxW_values});
  return {Operator(matrix_free, laplace()), integrate_source(matrix_free, source),
          [matrix_free](const MultigridOptions& options) {
            return Multigrid(options, matrix_free, laplace());
          }};
}

}  // namespace sumac::bench
