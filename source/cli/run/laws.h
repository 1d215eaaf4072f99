#pragma once

// The formulas of a problem file as pointwise physics. Each sum is a part of the residual, and so
// the negative of a source.

#include "run/formula_sum.h"

namespace sumac::cli {

/// A force that is the same everywhere. Unlike `load(tensor)`, it stores nothing at the points.
template <int dim>
struct BodyForce {
  Point<3> force;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& /*at*/) const {
    Tensor<typename At::Value, dim> result;
    for (int c = 0; c < dim; ++c) result[c] = force[c];
    return result;
  }
};

/// A flux, a traction or a pressure that is free of u.
template <int n_components>
struct WallLoad {
  DeviceSum sum;
  bool is_pressure;

  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& /*u*/, const At& at) const {
    const auto value = -sum.at<n_components>(at, typename At::Value(0));
    if constexpr (n_components == 1)
      return value[0];
    else
      return is_pressure ? -value[0] * at.normal() : value;
  }
};

/// A reaction in the cells, or a flux through a wall, whose formulas use u.
struct ReactionLaw {
  DeviceSum sum;

  template <class U, class At>
  SUMAC_FUNCTION U boundary_flux(const U& u, const At& at) const {
    return -sum.at(at, u)[0];
  }
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return boundary_flux(u, at);
  }
};

/// Diffusion whose diffusivity or reaction is nonlinear. A residual interprets the formulas that
/// use u. A Jacobian calls the law once for u and once for each part of its gradient, so it reads
/// their derivatives from tables, which multigrid needs anyway.
struct NonlinearDiffusion {
  /// The law's coefficients.
  enum { diffusivity_table, diffusivity_slope_table, reaction_slope_table, load_table };

  /// The formulas that tables cannot stand for. Either may be empty.
  DeviceSum diffusivity;
  DeviceSum reaction;

  template <class Gradient, class At>
  SUMAC_FUNCTION auto flux(const typename At::Value& u, const Gradient& grad_u,
                           const At& at) const {
    return (diffusivity.size > 0 ? diffusivity.at(at, u)[0] : at.coefficient(diffusivity_table)) *
           grad_u;
  }
  template <class Gradient, class At>
  SUMAC_FUNCTION auto source(const typename At::Value& u, const Gradient& /*grad_u*/,
                             const At& at) const {
    return at.coefficient(load_table) -
           (reaction.size > 0 ? reaction.at(at, u)[0] : at.coefficient(reaction_slope_table) * u);
  }

  template <class T, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const Dual<T>& u, const Gradient& grad_u, const At& at) const {
    const T slope = diffusivity.size > 0 ? at.coefficient(diffusivity_slope_table) : T(0);
    return Dual<T>(at.coefficient(diffusivity_table), change(slope, u)) * grad_u;
  }
  template <class T, class Gradient, class At>
  SUMAC_FUNCTION Dual<T> source(const Dual<T>& u, const Gradient& /*grad_u*/, const At& at) const {
    return {0, -change(at.coefficient(reaction_slope_table), u)};
  }

 private:
  /// Zero where u does not vary, even if the slope is infinite.
  template <class T>
  static SUMAC_FUNCTION T change(const T& slope, const Dual<T>& u) {
    return select(u.derivative == 0, T(0), slope * u.derivative);
  }
};

/// A wall's flux, linearized at the value of u that the law's coefficient gives. A negative slope,
/// which would feed the body, is replaced by zero.
struct DampingWall {
  DeviceSum sum;

  template <class U, class At>
  SUMAC_FUNCTION U boundary_flux(const U& u, const At& at) const {
    const auto slope = sum.slope(at, at.coefficient());
    return select(slope > 0, -slope, 0) * u;
  }
};

/// A law whose residual is the integral of each basis function times the slope of a wall.
struct Conductance {
  DeviceSum sum;

  template <class U, class At>
  SUMAC_FUNCTION U boundary_flux(const U& u, const At& at) const {
    return -sum.slope(at, u);
  }
};

}  // namespace sumac::cli
