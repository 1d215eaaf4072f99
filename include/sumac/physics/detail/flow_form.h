#pragma once

#include "sumac/operators/detail/face_coupling.h"
#include "sumac/physics/detail/flow_term.h"

namespace sumac::detail {

/// The form of Stokes flow, Navier-Stokes flow and mixed elasticity. `FlowKernel` explains the
/// coefficients.
template <class Viscosity, class Compressibility, class Mass, class Density = Absent>
struct FlowForm : Form {
  Viscosity viscosity;
  Compressibility compressibility;
  Mass mass;
  StressWeights weights;
  Density density = {};
  Convection convection = Convection::none;
  /// The vector of both fields to linearize at.
  const Vector<double>* state = nullptr;

  template <class Element, class Inputs, class Number = typename Element::Number>
  FlowCoefficients<Number> coefficients(const MatrixFree<Element>& matrix_free,
                                        Inputs& inputs) const {
    constexpr int dim = Element::dim;
    static_assert(n_fields_of<Element> == 2 && Element::n_components == dim + 1 &&
                      Element::template Field<0>::n_components == dim,
                  "sumac: this term needs a MixedElement of a vector and then a scalar pressure");
    const auto& domain = matrix_free.domain();
    const auto bound = [&](const auto& kept) {
      return resolve_coefficient<dim>(domain, inputs, kept);
    };
    FlowCoefficients<Number> result{
        bound(viscosity), bound(compressibility), bound(mass), bound(density), weights, convection};
    if constexpr (is_present<Density>)
      if (state) result.velocity = &resolve<dim>(domain, inputs, state)->block(0);
    return result;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    const auto& domain = matrix_free.domain();
    if constexpr (is_any_element<Element>) {
      return compiled::flow_term(domain, coefficients(matrix_free, inputs));
    } else {
      constexpr bool tests_values = is_present<Mass> || is_present<Density>;
      constexpr bool is_separable = is_uniform<Viscosity> && is_uniform<Mass> &&
                                    !is_present<Compressibility> && !is_present<Density> &&
                                    has_separable_stokes<Element>();
      return std::make_unique<FlowTerm<Element, tests_values, is_separable>>(
          domain, coefficients(matrix_free, inputs));
    }
  }
};

template <class... Coefficients>
inline constexpr bool lacks_face_terms<FlowForm<Coefficients...>> = true;

/// The Navier-Stokes term. `form` has `Convection::none`, and so is its Jacobian at u = 0.
template <class Form>
struct NavierStokes {
  Form form;

  Form residual_form(Parameter /*time*/) const {
    Form result = form;
    result.convection = Convection::of_itself;
    return result;
  }

  Form jacobian_form(const Vector<double>* u, Parameter /*time*/) const {
    Form result = form;
    result.convection = u ? Convection::linearized : Convection::none;
    result.state = u;
    return result;
  }
};

/// Whether a term is one of physics/flow.h, or the Jacobian of one.
template <class Term>
inline constexpr bool is_flow_term = false;

template <class... Coefficients>
inline constexpr bool is_flow_term<FlowForm<Coefficients...>> = true;

template <class Form>
inline constexpr bool is_flow_term<NavierStokes<Form>> = true;

template <class Form>
inline constexpr bool is_physics<NavierStokes<Form>> = true;

template <class Form>
inline constexpr bool has_own_forms<NavierStokes<Form>> = true;

/// Adds `shift` times `capacity` to the mass coefficient of field 0, like the overload for a
/// `HelmholtzForm`.
template <class Viscosity, class Compressibility, class Mass, class Density, class Capacity>
auto add_mass(const FlowForm<Viscosity, Compressibility, Mass, Density>& form, Parameter shift,
              const Capacity& capacity) {
  auto mass = shifted(form.mass, shift, capacity);
  return FlowForm<Viscosity, Compressibility, decltype(mass), Density>{
      {},           form.viscosity, form.compressibility, std::move(mass),
      form.weights, form.density,   form.convection,      form.state};
}

template <class Form, class Capacity>
auto add_mass(const NavierStokes<Form>& term, Parameter shift, const Capacity& capacity) {
  auto form = add_mass(term.form, shift, capacity);
  return NavierStokes<decltype(form)>{std::move(form)};
}

}  // namespace sumac::detail
