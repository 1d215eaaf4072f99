#pragma once

#include "sumac/operators/detail/elasticity_term.h"
#include "sumac/physics/detail/law.h"

namespace sumac::detail {

/// `Lambda` and `Mu` are results of `keep_for_law`.
template <class Lambda, class Mu>
struct ElasticityForm : Form {
  Lambda lambda;
  Mu mu;

  template <class Element, class Inputs>
  auto bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    const auto& domain = matrix_free.domain();
    auto bound_lambda = bind_scalar<Element::dim>(domain, inputs, lambda);
    auto bound_mu = bind_scalar<Element::dim>(domain, inputs, mu);
    return std::make_unique<ElasticityTerm<Element, decltype(bound_lambda), decltype(bound_mu)>>(
        domain, bound_lambda, bound_mu);
  }

 private:
  template <int dim, class Number, class Inputs, class T>
  static auto bind_scalar([[maybe_unused]] const DomainPointer<Number>& domain,
                          [[maybe_unused]] Inputs& inputs, const T& coefficient) {
    if constexpr (std::is_same_v<T, Parameter>) {
      return coefficient;
    } else {
      PointData<Number> data = resolve<dim>(domain, inputs, coefficient);
      require_entries(data.n_entries(), 1);
      return data;
    }
  }
};

}  // namespace sumac::detail
