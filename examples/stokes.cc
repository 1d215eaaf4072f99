// Stokes flow in a cavity with a sliding lid, from a kernel with two fields.

#include <fmt/format.h>
#include <sumac/sumac.h>

// The integral of grad u : grad v - p div v - q div u.
struct Stokes {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    sumac::FEEvaluation u(sumac::field_of<0>(cell));
    sumac::FEEvaluation p(sumac::field_of<1>(cell));
    u.read_dof_values(src);
    p.read_dof_values(src);
    u.evaluate(sumac::gradients);
    p.evaluate(sumac::values);
    cell.for_each_q_point([&](auto q) {
      const auto grad_u = u.get_gradient(q);
      u.submit_gradient(grad_u - sumac::diagonal_matrix<Cell::dim>(p.get_value(q)), q);
      p.submit_value(-trace(grad_u), q);
    });
    u.integrate(sumac::gradients);
    p.integrate(sumac::values);
    u.distribute_local_to_global(dst);
    p.distribute_local_to_global(dst);
  }
};

// The lid's ends belong to the walls, which stand still.
sumac::Point<2> lid_velocity(const sumac::Point<2>& x) {
  return {x[0] > 1e-9 && x[0] < 1 - 1e-9 ? 1.0 : 0.0, 0};
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<2>::cube();
  mesh.refine(6);

  const sumac::FunctionSpace<2> velocity(mesh, 2, /*n_components=*/2,
                                         sumac::dirichlet_everywhere());
  const sumac::FunctionSpace<2> pressure(mesh, 1);
  using TaylorHood = sumac::MixedElement<sumac::Element<2, 2, 2>, sumac::Element<2, 1>>;
  const sumac::MatrixFree<TaylorHood> matrix_free(sumac::MixedSpace(velocity, pressure));
  const sumac::Operator A(matrix_free, Stokes());

  // The solution is the boundary values minus a correction.
  auto solution = matrix_free.create_vector();
  sumac::set_dirichlet_values(velocity, {"ymax"}, lid_velocity, solution.block(0));
  auto residual = matrix_free.create_vector();
  A.vmult_plain(residual, solution);

  // The pressure's mass matrix stands in for the Schur complement.
  const sumac::Multigrid multigrid(matrix_free.field<0>(), sumac::laplace());
  const sumac::Jacobi jacobi(sumac::Operator(matrix_free.field<1>(), sumac::mass()).diagonal());
  const sumac::BlockPreconditioner preconditioner({multigrid, jacobi});

  auto correction = matrix_free.create_vector();
  const auto result = sumac::MINRES().solve(A, correction, residual, preconditioner);
  result.require_success();
  solution.add(-1, correction);

  const sumac::PointEvaluator<2> center(mesh, {{0.5, 0.5}});
  const double backflow = center.evaluate(velocity, solution.block(0)).value(0, /*component=*/0);
  sumac::write_vtu(
      "stokes.vtu", mesh,
      {{"velocity", velocity, solution.block(0)}, {"pressure", pressure, solution.block(1)}});
  if (runtime.is_root())
    fmt::print("{}\nVelocity at the center: {:.4f}\n", result.message(), backflow);
}
