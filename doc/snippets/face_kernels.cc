// The manual's kernels on faces. They are compiled, and never linked or run.

#include <sumac/operators/helmholtz.h>
#include <sumac/operators/operator.h>

namespace face_kernels {

struct Nitsche {
  double penalty;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    sumac::FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(sumac::values | sumac::gradients);
    face.for_each_q_point([&](auto q) {
      const auto u = phi.get_value(q);
      phi.submit_value(penalty / face.cell_size(q) * u - phi.get_normal_derivative(q), q);
      phi.submit_normal_derivative(-u, q);
    });
    phi.integrate(sumac::values | sumac::gradients);
    phi.distribute_local_to_global(dst);
  }
};

struct InteriorPenalty {
  double penalty;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    sumac::FEFaceEvaluation inner(face.inner());
    sumac::FEFaceEvaluation outer(face.outer());
    inner.read_dof_values(src);
    outer.read_dof_values(src);
    inner.evaluate(sumac::values | sumac::gradients);
    outer.evaluate(sumac::values | sumac::gradients);
    face.for_each_q_point([&](auto q) {
      const auto jump = inner.get_value(q) - outer.get_value(q);
      const auto slope = (inner.get_normal_derivative(q) + outer.get_normal_derivative(q)) / 2;
      const auto inverse_size = (1 / face.inner().cell_size(q) + 1 / face.outer().cell_size(q)) / 2;
      inner.submit_value(penalty * inverse_size * jump - slope, q);
      outer.submit_value(slope - penalty * inverse_size * jump, q);
      inner.submit_normal_derivative(-jump / 2, q);
      outer.submit_normal_derivative(-jump / 2, q);
    });
    inner.integrate(sumac::values | sumac::gradients);
    outer.integrate(sumac::values | sumac::gradients);
    inner.distribute_local_to_global(dst);
    outer.distribute_local_to_global(dst);
  }
};

std::size_t bytes_of_laplacian(const sumac::Mesh<2>& mesh) {
  const auto space = sumac::discontinuous_space(mesh, /*degree=*/1);
  const sumac::MatrixFree<sumac::DiscontinuousElement<2, 1>> matrix_free(space);
  const sumac::Operator A(matrix_free, sumac::laplace(),
                          sumac::interior_face_term(InteriorPenalty{4}),
                          sumac::boundary_term({"walls"}, Nitsche{4}));
  return A.bytes();
}

}  // namespace face_kernels
