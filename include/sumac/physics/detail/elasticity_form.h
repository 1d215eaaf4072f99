#pragma once

#include "sumac/operators/detail/elasticity_term.h"
#include "sumac/operators/detail/face_coupling.h"

namespace sumac::detail {

template <class Lambda, class Mu, class Mass>
struct ElasticityForm : Form {
  Lambda lambda;
  Mu mu;
  Mass mass;

  static constexpr unsigned cell_geometry(int /*n_components*/) {
    return update_gradients | update_JxW_values;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    require_one_field<Element>();
    static_assert(Element::n_components == Element::dim,
                  "sumac: elasticity needs a field with dim components");
    const auto& domain = matrix_free.domain();
    const auto bound_lambda = resolve_coefficient<Element::dim>(domain, inputs, lambda);
    const auto bound_mu = resolve_coefficient<Element::dim>(domain, inputs, mu);
    const auto bound_mass = resolve_coefficient<Element::dim>(domain, inputs, mass);
    if constexpr (is_any_element<Element>)
      return compiled::elasticity_term(domain, bound_lambda, bound_mu, bound_mass);
    else
      return std::make_unique<StockElasticityTerm<Element, is_present<Mass>>>(domain, bound_lambda,
                                                                              bound_mu, bound_mass);
  }
};

template <class Lambda, class Mu, class Mass>
inline constexpr bool lacks_face_terms<ElasticityForm<Lambda, Mu, Mass>> = true;

/// Adds `shift` times `capacity` to the mass coefficient, like the overload for a `HelmholtzForm`.
template <class Lambda, class Mu, class Mass, class Capacity>
auto add_mass(const ElasticityForm<Lambda, Mu, Mass>& form, Parameter shift,
              const Capacity& capacity) {
  auto mass = shifted(form.mass, shift, capacity);
  return ElasticityForm<Lambda, Mu, decltype(mass)>{{}, form.lambda, form.mu, std::move(mass)};
}

}  // namespace sumac::detail
