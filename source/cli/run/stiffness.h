#pragma once

#include "run/terms.h"
#include "sumac/operators/helmholtz.h"

namespace sumac::cli {

struct ElasticityKernel {
  bool has_mass;

  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data lambda,
                                 Data mu) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      const auto gradient = phi.get_gradient(q);
      auto stress = mu(q) * (gradient + transpose(gradient));
      const auto pressure = lambda(q) * trace(gradient);
      for (int d = 0; d < Cell::dim; ++d) stress[d][d] += pressure;
      phi.submit_gradient(stress, q);
      phi.submit_value((has_mass ? mu(q, 1) : typename Cell::Value{}) * phi.get_value(q), q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

template <int dim, int degree, class Number>
TermPointer<Number> stiffness_term(const detail::DomainPointer<Number>& cells,
                                   const PointData<Number>& a, const PointData<Number>& b) {
  using Data = PointData<Number>;
  using Scalar = Element<dim, degree, 1, degree + 1, Number>;
  using Displacement = Element<dim, degree, dim, degree + 1, Number>;
  if (cells->space->n_components == 1)
    return std::make_unique<detail::HelmholtzTerm<Scalar, Data, Data>>(cells, a, b);
  return detail::make_kernel_term<Cell<Displacement>>(cells, ElasticityKernel{b.n_entries() > 1}, a,
                                                      b);
}

template <int degree>
StiffnessMaker<double> Stiffness<degree>::in_double(int dim) {
  return dim == 2 ? stiffness_term<2, degree, double> : stiffness_term<3, degree, double>;
}

template <int degree>
StiffnessMaker<float> Stiffness<degree>::in_float(int dim) {
  return dim == 2 ? stiffness_term<2, degree, float> : stiffness_term<3, degree, float>;
}

}  // namespace sumac::cli
