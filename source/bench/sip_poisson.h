#pragma once

#include "extern_terms.h"
#include "load_kernel.h"
#include "solve.h"
#include "sumac/physics/residual.h"
#include "sumac/physics/weak_dirichlet.h"

namespace sumac::bench {

template <int degree>
Poisson SipPoissonOfDegree<degree>::make(const FunctionSpace<3>& space, Function source,
                                         Function on_walls, double penalty_factor) {
  const MatrixFree<DiscontinuousElement<3, degree>> matrix_free(space, {update_JxW_values});
  const auto form = interior_penalty_laplace(1.0, dirichlet_everywhere(), penalty_factor);
  auto load = integrate_source(matrix_free, source);
  load.add(1, load_vector(matrix_free, weak_dirichlet(form, coefficient(on_walls))));
  return {Operator(matrix_free, form), std::move(load),
          [matrix_free, form](const MultigridOptions& options) {
            return Multigrid(options, matrix_free, form);
          }};
}

}  // namespace sumac::bench
