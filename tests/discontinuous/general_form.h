#pragma once

// A form without symmetry that uses all that kernels on faces can ask for. It is written once as
// kernels and once for the reference. All its terms scale alike with the size of the mesh.

#include "sumac/matrix_free/fe_evaluation.h"
#include "support/face_reference.h"

namespace sumac::testing::general_form {

/// What a kernel on faces evaluates and tests beside the values. Each takes another path.
enum class Derivatives { none, normal, all };

/// A smooth factor that has the period `length` along each axis.
template <class T, int dim>
SUMAC_FUNCTION T modulation(const Point<dim, T>& x, double length) {
  T phase = 0;
  for (int d = 0; d < dim; ++d) phase += (d == 1 ? -1 : 1) * x[d];
  return 2 + 0.2 * sin(6.283185307179586 / length * phase);
}

template <int dim, class T = double>
SUMAC_FUNCTION Point<dim, T> drift() {
  Point<dim, T> b;
  for (int d = 0; d < dim; ++d) b[d] = 0.3 - 0.5 * d;
  return b;
}

/// Gives each of n components the entry of the next one.
template <int n, class T>
SUMAC_FUNCTION T cycled(const T& u) {
  T result = u;
  if constexpr (n > 1)
    for (int c = 0; c < n; ++c) result[c] = u[(c + 1) % n];
  return result;
}

/// The derivative along `b` of a field with n components, and the transpose of that.
template <int n, class Gradient, class Direction>
SUMAC_FUNCTION auto along(const Gradient& gradient, const Direction& b) {
  if constexpr (n == 1)
    return dot(gradient, b);
  else
    return gradient * b;
}
template <int n, class Value, class Direction>
SUMAC_FUNCTION auto times(const Value& u, const Direction& b) {
  if constexpr (n == 1)
    return u * b;
  else
    return outer(u, b);
}

struct CellKernel {
  double length;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    constexpr int n = Cell::n_components;
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      const auto u = phi.get_value(q);
      const auto gradient = phi.get_gradient(q);
      phi.submit_value((along<n>(gradient, drift<Cell::dim>()) + cycled<n>(u) / length) / length,
                       q);
      phi.submit_gradient(modulation(cell.quadrature_point(q), length) * gradient, q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

template <Derivatives derivatives, class Evaluation, class Source>
SUMAC_FUNCTION void read_and_evaluate(Evaluation& phi, const Source& src) {
  phi.read_dof_values(src);
  if constexpr (derivatives == Derivatives::none)
    phi.evaluate(values);
  else
    phi.evaluate(values | gradients);
}

template <Derivatives derivatives, class Evaluation, class Target>
SUMAC_FUNCTION void integrate_and_add(Evaluation& phi, const Target& dst) {
  if constexpr (derivatives == Derivatives::none)
    phi.integrate(values);
  else
    phi.integrate(values | gradients);
  phi.distribute_local_to_global(dst);
}

/// One side's field and cell at a point. `slope` is the derivative along the face's normal.
template <class Evaluation, class Number>
struct Trace {
  typename Evaluation::value_type value;
  typename Evaluation::value_type slope;
  typename Evaluation::gradient_type gradient;
  Number size;
  Number material;
};

template <Derivatives derivatives>
struct FaceKernel {
  double length;

  template <class Element, class Source, class Target>
  SUMAC_FUNCTION void operator()(const InteriorFace<Element>& face, Source src, Target dst) const {
    FEFaceEvaluation inner(face.inner());
    FEFaceEvaluation outer(face.outer());
    read_and_evaluate<derivatives>(inner, src);
    read_and_evaluate<derivatives>(outer, src);
    face.for_each_q_point([&](auto q) {
      const auto first = trace_of(inner, face.inner(), q);
      const auto second = trace_of(outer, face.outer(), q);
      submit(inner, face, q, 1, first, second);
      submit(outer, face, q, -1, second, first);
    });
    integrate_and_add<derivatives>(inner, dst);
    integrate_and_add<derivatives>(outer, dst);
  }

  /// On the boundary, a cell takes itself for the other one.
  template <class Element, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face<Element>& face, Source src, Target dst) const {
    FEFaceEvaluation phi(face);
    read_and_evaluate<derivatives>(phi, src);
    face.for_each_q_point([&](auto q) {
      const auto own = trace_of(phi, face, q);
      submit(phi, face, q, 1, own, own);
    });
    integrate_and_add<derivatives>(phi, dst);
  }

  template <class Evaluation, class Side, class Point>
  SUMAC_FUNCTION static auto trace_of(const Evaluation& phi, const Side& side, const Point& q) {
    Trace<Evaluation, typename Side::Value> trace{};
    trace.value = phi.get_value(q);
    if constexpr (derivatives != Derivatives::none) trace.slope = phi.get_normal_derivative(q);
    if constexpr (derivatives == Derivatives::all) trace.gradient = phi.get_gradient(q);
    trace.size = side.cell_size(q);
    trace.material = side.material();
    return trace;
  }

  /// `sign` turns the face's normal out of the cell of `own`.
  template <class Evaluation, class Faces, class Point, class Own, class Other>
  SUMAC_FUNCTION void submit(Evaluation& phi, const Faces& face, const Point& q, int sign,
                             const Own& own, const Other& other) const {
    constexpr int n = Faces::n_components;
    const auto b = drift<Faces::dim, typename Faces::Value>();
    const auto normal = sign * face.normal(q);
    const auto weight = modulation(face.quadrature_point(q), length) *
                        (1 + 0.25 * own.material + 0.5 * other.material);
    phi.submit_value((weight * own.value + dot(b, normal) * other.value) / own.size -
                         0.7 * cycled<n>(other.value) / other.size + (0.9 * sign) * other.slope +
                         along<n>(own.gradient, b),
                     q);
    [[maybe_unused]] const auto on_slope =
        cycled<n>(own.value) - 0.6 * other.value + (0.2 * sign) * other.size * other.slope;
    if constexpr (derivatives == Derivatives::normal)
      phi.submit_normal_derivative(sign * on_slope, q);
    if constexpr (derivatives == Derivatives::all)
      phi.submit_gradient(times<n>(on_slope, normal) + times<n>(other.value, b) +
                              0.5 * own.size * own.gradient +
                              0.3 * other.size * cycled<n>(other.gradient),
                          q);
  }
};

template <int dim>
typename FaceForm<dim>::Integrand cell_integrand(int n, double length) {
  return [=](const SidePoint<dim>& at, const Jet<dim>& u, const Jet<dim>& /*other*/) {
    Jet<dim> v;
    for (int c = 0; c < n; ++c) {
      v.values[c] = (dot(u.gradients[c], drift<dim>()) + u.values[(c + 1) % n] / length) / length;
      v.gradients[c] = modulation(at.x, length) * u.gradients[c];
    }
    return v;
  };
}

template <int dim>
typename FaceForm<dim>::Integrand face_integrand(int n, double length, Derivatives derivatives) {
  return [=](const SidePoint<dim>& at, const Jet<dim>& own, const Jet<dim>& other) {
    const auto [h, k] = at.cell_size;
    const Point<dim> b = drift<dim>();
    const double weight =
        modulation(at.x, length) * (1 + 0.25 * at.material[0] + 0.5 * at.material[1]);
    Jet<dim> v;
    for (int c = 0; c < n; ++c) {
      const int next = (c + 1) % n;
      v.values[c] = weight / h * own.values[c] + dot(b, at.normal) / h * other.values[c] -
                    0.7 / k * other.values[next];
      if (derivatives == Derivatives::none) continue;
      const double slope = dot(other.gradients[c], at.normal);
      v.values[c] += 0.9 * slope;
      v.gradients[c] = (own.values[next] - 0.6 * other.values[c] + 0.2 * k * slope) * at.normal;
      if (derivatives == Derivatives::normal) continue;
      v.values[c] += dot(own.gradients[c], b);
      v.gradients[c] +=
          other.values[c] * b + 0.5 * h * own.gradients[c] + 0.3 * k * other.gradients[next];
    }
    return v;
  };
}

template <int dim>
typename FaceForm<dim>::Integrand boundary_integrand(int n, double length,
                                                     Derivatives derivatives) {
  return [on_faces = face_integrand<dim>(n, length, derivatives)](
             SidePoint<dim> at, const Jet<dim>& u, const Jet<dim>& /*other*/) {
    at.cell_size[1] = at.cell_size[0];
    at.material[1] = at.material[0];
    return on_faces(at, u, u);
  };
}

/// Couples a continuous scalar to a discontinuous vector, as a pressure and a velocity are.
struct MixedFaceKernel {
  template <class Faces, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Faces& face, Source src, Target dst) const {
    FEFaceEvaluation p(field_of<0>(face).inner());
    FEFaceEvaluation inner(field_of<1>(face).inner());
    FEFaceEvaluation outer(field_of<1>(face).outer());
    read_and_evaluate<Derivatives::none>(p, src);
    read_and_evaluate<Derivatives::normal>(inner, src);
    read_and_evaluate<Derivatives::normal>(outer, src);
    face.for_each_q_point([&](auto q) {
      const auto pressure = p.get_value(q);
      const auto normal = face.normal(q);
      const auto h = face.inner().cell_size(q);
      const auto k = face.outer().cell_size(q);
      const auto jump = inner.get_value(q) - outer.get_value(q);
      const auto kink = inner.get_normal_derivative(q) - outer.get_normal_derivative(q);
      p.submit_value(pressure * (1 / h + 1 / k) + dot(jump, normal) / (h + k) + kink[1], q);
      inner.submit_value((pressure * normal + jump) / h, q);
      outer.submit_value(-(pressure * normal + jump) / k, q);
      inner.submit_normal_derivative(0.5 * jump, q);
      outer.submit_normal_derivative(0.5 * jump, q);
    });
    integrate_and_add<Derivatives::none>(p, dst);
    integrate_and_add<Derivatives::normal>(inner, dst);
    integrate_and_add<Derivatives::normal>(outer, dst);
  }
};

inline Jet<2> mixed_face_integrand(const SidePoint<2>& at, const Jet<2>& own, const Jet<2>& other) {
  const auto [h, k] = at.cell_size;
  Jet<2> v;
  v.values[0] = own.values[0] / h + dot(own.gradients[2], at.normal);
  for (int d = 0; d < 2; ++d) {
    const double jump = own.values[1 + d] - other.values[1 + d];
    v.values[0] += own.values[1 + d] * at.normal[d] / (h + k);
    v.values[1 + d] = (own.values[0] * at.normal[d] + jump) / h;
    v.gradients[1 + d] = 0.5 * jump * at.normal;
  }
  return v;
}

}  // namespace sumac::testing::general_form
