#pragma once

// The stock forms of discontinuous spaces, as their documentation states them.

#include "discontinuous/matrix_checks.h"
#include "sumac/operators/interior_penalty.h"
#include "sumac/physics/advection.h"

namespace sumac::testing::face_matrices {

/// The interior penalty form, with the whole boundary as walls. `k` takes the point and material.
template <int dim, class Diffusivity>
FaceForm<dim> interior_penalty_form(int degree, const Diffusivity& k) {
  using At = SidePoint<dim>;
  const double factor = 2 * degree * (degree + 1);
  FaceForm<dim> form;
  form.on_cells = [=](const At& at, const Jet<dim>& u, const Jet<dim>& /*other*/) {
    Jet<dim> v;
    for (std::size_t c = 0; c < v.values.size(); ++c)
      v.gradients[c] = k(at.x, at.material[0]) * u.gradients[c];
    return v;
  };
  form.on_interior_faces = [=](const At& at, const Jet<dim>& own, const Jet<dim>& other) {
    const double own_k = k(at.x, at.material[0]);
    const double other_k = k(at.x, at.material[1]);
    const double mean_k = 2 * own_k * other_k / (own_k + other_k);
    const double penalty =
        factor * (other_k / at.cell_size[0] + own_k / at.cell_size[1]) / (own_k + other_k);
    Jet<dim> v;
    for (std::size_t c = 0; c < v.values.size(); ++c) {
      const double jump = own.values[c] - other.values[c];
      const double mean_slope = dot(own.gradients[c] + other.gradients[c], at.normal) / 2;
      v.values[c] = mean_k * (penalty * jump - mean_slope);
      v.gradients[c] = -mean_k * jump / 2 * at.normal;
    }
    return v;
  };
  form.on_boundary = [=](const At& at, const Jet<dim>& u, const Jet<dim>& /*other*/) {
    const double own_k = k(at.x, at.material[0]);
    Jet<dim> v;
    for (std::size_t c = 0; c < v.values.size(); ++c) {
      v.values[c] =
          own_k * (factor / at.cell_size[0] * u.values[c] - dot(u.gradients[c], at.normal));
      v.gradients[c] = -own_k * u.values[c] * at.normal;
    }
    return v;
  };
  return form;
}

template <class Element>
void expect_interior_penalty(const FaceReference<Element::dim>& reference,
                             const Conditions& conditions = {}) {
  SCOPED_TRACE("interior_penalty_laplace");
  const auto k = [](const Point<Element::dim>& /*x*/, int /*material*/) { return 1.5; };
  expect_matrix<Element>(reference, conditions,
                         interior_penalty_form<Element::dim>(Element::degree, k),
                         interior_penalty_laplace(1.5));
}

/// Checks `upwind_advection` with a velocity that changes its sign within many faces.
template <class Element>
void expect_upwind_advection(const FaceReference<Element::dim>& reference,
                             const Conditions& conditions) {
  SCOPED_TRACE("upwind_advection");
  constexpr int dim = Element::dim;
  using At = SidePoint<dim>;
  const auto velocity = [length = conditions.length](const Point<dim>& x) {
    return (general_form::modulation(x, length) - 1.9) * general_form::drift<dim>();
  };
  FaceForm<dim> form;
  form.on_cells = [=](const At& at, const Jet<dim>& u, const Jet<dim>& /*other*/) {
    const Point<dim> b = velocity(at.x);
    Jet<dim> v;
    for (int c = 0; c < Element::n_components; ++c) v.gradients[c] = -u.values[c] * b;
    return v;
  };
  form.on_interior_faces = [=](const At& at, const Jet<dim>& own, const Jet<dim>& other) {
    const double outward = dot(velocity(at.x), at.normal);
    Jet<dim> v;
    for (int c = 0; c < Element::n_components; ++c)
      v.values[c] = outward * (outward > 0 ? own : other).values[c];
    return v;
  };
  form.on_boundary = form.on_interior_faces;
  expect_matrix<Element>(reference, conditions, form, upwind_advection(coefficient(velocity)));
}

}  // namespace sumac::testing::face_matrices
