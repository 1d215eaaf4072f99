#pragma once

// The face terms of the symmetric interior penalty method for -div(k grad u), as a user writes
// them.

#include "sumac/operators/form.h"

namespace sumac::testing::penalty_kernels {

struct PenaltyOnFaces {
  /// The penalty, as a multiple of the least one that keeps the operator definite.
  double safety = 2;

  template <class Face, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst, Data k) const {
    constexpr int p = Face::Element::degree;
    FEFaceEvaluation inner(face.inner());
    FEFaceEvaluation outer(face.outer());
    inner.read_dof_values(src);
    outer.read_dof_values(src);
    inner.evaluate(values | gradients);
    outer.evaluate(values | gradients);
    face.for_each_q_point([&](auto q) {
      const auto penalty = (safety * p * (p + 1) / 2) *
                           (1 / face.inner().cell_size(q) + 1 / face.outer().cell_size(q));
      const auto jump = k(q) * (inner.get_value(q) - outer.get_value(q));
      const auto flux =
          penalty * jump -
          k(q) / 2 * (inner.get_normal_derivative(q) + outer.get_normal_derivative(q));
      inner.submit_value(flux, q);
      outer.submit_value(-flux, q);
      inner.submit_normal_derivative(-0.5 * jump, q);
      outer.submit_normal_derivative(-0.5 * jump, q);
    });
    inner.integrate(values | gradients);
    outer.integrate(values | gradients);
    inner.distribute_local_to_global(dst);
    outer.distribute_local_to_global(dst);
  }
};

struct PenaltyOnWalls {
  double safety = 2;

  template <class Face, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst, Data k) const {
    constexpr int p = Face::Element::degree;
    FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    face.for_each_q_point([&](auto q) {
      const auto u = k(q) * phi.get_value(q);
      const auto penalty = (safety * p * (p + 1)) / face.cell_size(q);
      phi.submit_value(penalty * u - k(q) * phi.get_normal_derivative(q), q);
      phi.submit_normal_derivative(-u, q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

struct UniformValue {
  double value;

  template <class Point>
  double operator()(const Point& /*x*/) const {
    return value;
  }
};

/// A uniform k for the kernels in this file.
inline Coefficient<UniformValue> uniform(double value) { return coefficient(UniformValue{value}); }

}  // namespace sumac::testing::penalty_kernels
