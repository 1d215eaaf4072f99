#pragma once

#include "extern_terms.h"
#include "laplace_kernel.h"
#include "problem.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::bench {

/// A user's kernel, like `Laplace`.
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

template <class Element>
Operator<double> mass_or_laplace(const MatrixFree<Element>& cells, Problem problem,
                                 [[maybe_unused]] bool user_kernel) {
  if constexpr (Element::dim == 3)
    if (user_kernel)
      return problem == Problem::bp1 ? Operator(cells, Mass{}) : Operator(cells, Laplace{});
  return problem == Problem::bp1 ? Operator(cells, mass()) : Operator(cells, laplace());
}

/// `bp1` or `bp3` on the element that suits the mesh.
template <int degree, int dim>
Operator<double> on_either_family(const FunctionSpace<dim>& space, Problem problem,
                                  bool user_kernel, const MatrixFreeOptions& options) {
  if constexpr (degree <= max_simplex_degree)
    if (space.mesh().has_simplices())
      return mass_or_laplace(MatrixFree<SimplexElement<dim, degree>>(space, options), problem,
                             user_kernel);
  return mass_or_laplace(MatrixFree<Element<dim, degree, 1, degree + 2>>(space, options), problem,
                         user_kernel);
}

template <int degree>
Operator<double> Operators<degree>::make(const FunctionSpace<3>& space, Problem problem,
                                         bool user_kernel, MatrixFreeOptions options) {
  options = options_for(problem, user_kernel, options);
  if (problem != Problem::bp5)
    return on_either_family<degree>(space, problem, user_kernel, options);
  const MatrixFree<Element<3, degree, 1, degree + 1, double, Quadrature::gauss_lobatto>> collocated(
      space, options);
  return user_kernel ? Operator(collocated, Laplace{}) : Operator(collocated, laplace());
}

template <int degree>
Operator<double> Operators<degree>::make(const FunctionSpace<2>& space, Problem problem,
                                         bool user_kernel, MatrixFreeOptions options) {
  return on_either_family<degree>(space, problem, user_kernel,
                                  options_for(problem, user_kernel, options));
}

}  // namespace sumac::bench
