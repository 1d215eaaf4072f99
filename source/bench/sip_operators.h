#pragma once

#include "laplace_kernel.h"
#include "problem.h"
#include "sumac/operators/interior_penalty.h"

namespace sumac::bench {

// With `Laplace` on the cells, these two kernels are as doc/discontinuous.md teaches them. The
// penalty is `factor` over the cells' size.

struct PenaltyOnFaces {
  double factor;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation inner(face.inner());
    FEFaceEvaluation outer(face.outer());
    inner.read_dof_values(src);
    outer.read_dof_values(src);
    inner.evaluate(values | gradients);
    outer.evaluate(values | gradients);
    face.for_each_q_point([&](auto q) {
      const auto penalty =
          factor / 2 * (1 / face.inner().cell_size(q) + 1 / face.outer().cell_size(q));
      const auto jump = inner.get_value(q) - outer.get_value(q);
      const auto slope = 0.5 * (inner.get_normal_derivative(q) + outer.get_normal_derivative(q));
      const auto flux = penalty * jump - slope;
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
  double factor;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    face.for_each_q_point([&](auto q) {
      const auto u = phi.get_value(q);
      phi.submit_value(factor / face.cell_size(q) * u - phi.get_normal_derivative(q), q);
      phi.submit_normal_derivative(-u, q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

inline auto benchmark_form() {
  return interior_penalty_laplace(1.0, dirichlet_everywhere(), /*penalty_factor=*/1);
}

template <int degree>
Operator<double> SipOperators<degree>::make(const FunctionSpace<3>& space, bool user_kernel,
                                            MatrixFreeOptions options) {
  const MatrixFree<DiscontinuousElement<3, degree>> cells(
      space, options_for(Problem::sip, user_kernel, options));
  if (!user_kernel) return Operator(cells, benchmark_form());
  constexpr double factor = degree * (degree + 1);
  return Operator(cells, Laplace{}, interior_face_term(PenaltyOnFaces{factor}),
                  boundary_term({}, PenaltyOnWalls{factor}));
}

template <int degree>
Operator<double> SipOperators<degree>::make(const FunctionSpace<2>& space, bool user_kernel,
                                            MatrixFreeOptions options) {
  const MatrixFree<DiscontinuousElement<2, degree>> cells(
      space, options_for(Problem::sip, user_kernel, options));
  return Operator(cells, benchmark_form());
}

}  // namespace sumac::bench
