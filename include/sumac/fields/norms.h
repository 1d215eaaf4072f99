#pragma once

// These functions integrate on the device with degree + 2 Gauss points per direction, or on
// simplices with a rule that is exact to 2 degree + 2. They are collective. An exact function runs
// on the host, unless it is wrapped in `on_device`.
//
// `components` lists those to measure, in ascending order; an empty list means all. An exact
// function gives either the listed components, or all that the space has.
//
// On a discontinuous space the seminorms sum over the cells, and do not see the jumps.

#include "sumac/fields/detail/field.h"
#include "sumac/fields/on_device.h"

namespace sumac {

/// The integrals and norms of a function, which one pass over the cells computes.
struct Norms {
  /// The integral of each of the chosen components.
  std::vector<double> integrals;
  double l2_norm = 0;
  /// The L2 norm of the gradient.
  double h1_seminorm = 0;
};

namespace detail {

template <int dim, class Function>
ExactFunction exact_function(const Function& function) {
  return {point_function<dim>(function), n_returned<dim, Function>};
}

template <class Number>
Norms norms_of(const SpaceArrays& space, const Vector<Number>& u,
               const std::vector<int>& components, const ExactFunction& exact_value = {},
               const ExactFunction& exact_gradient = {}) {
  const Integrals sums =
      integrate(space, completed(space, u), exact_value, exact_gradient, components);
  return {sums.integral, sums.l2_norm, sums.h1_seminorm};
}

}  // namespace detail

/// The integrals and both norms, for the cost of any one of them.
template <int dim, class Number>
Norms norms(const FunctionSpace<dim>& space, const Vector<Number>& u,
            const std::vector<int>& components = {}) {
  return detail::norms_of(*space.arrays(), u, components);
}

/// The integrals and norms of `u - exact`. See `l2_error` and `h1_seminorm_error` for the two
/// functions.
template <int dim, class Number, class Function, class Gradient>
Norms error_norms(const FunctionSpace<dim>& space, const Vector<Number>& u, const Function& exact,
                  const Gradient& exact_gradient, const std::vector<int>& components = {}) {
  return detail::norms_of(*space.arrays(), u, components, detail::exact_function<dim>(exact),
                          detail::exact_function<dim>(exact_gradient));
}

/// The integral of one component of `u` over the mesh.
template <int dim, class Number>
double integral(const FunctionSpace<dim>& space, const Vector<Number>& u, int component = 0) {
  return norms(space, u, {component}).integrals[0];
}

template <int dim, class Number>
double l2_norm(const FunctionSpace<dim>& space, const Vector<Number>& u,
               const std::vector<int>& components = {}) {
  return norms(space, u, components).l2_norm;
}

/// The L2 norm of the gradient.
template <int dim, class Number>
double h1_seminorm(const FunctionSpace<dim>& space, const Vector<Number>& u,
                   const std::vector<int>& components = {}) {
  return norms(space, u, components).h1_seminorm;
}

/// The L2 norm of `u - exact`. `exact(point)` is a number, or a `Tensor` of the components.
template <int dim, class Number, class Function>
double l2_error(const FunctionSpace<dim>& space, const Vector<Number>& u, const Function& exact,
                const std::vector<int>& components = {}) {
  return detail::norms_of(*space.arrays(), u, components, detail::exact_function<dim>(exact))
      .l2_norm;
}

/// The L2 norm of `grad u - exact_gradient`, which for a vector field has a row per component.
template <int dim, class Number, class Function>
double h1_seminorm_error(const FunctionSpace<dim>& space, const Vector<Number>& u,
                         const Function& exact_gradient, const std::vector<int>& components = {}) {
  return detail::norms_of(*space.arrays(), u, components, {},
                          detail::exact_function<dim>(exact_gradient))
      .h1_seminorm;
}

}  // namespace sumac
