// Solves -div(k grad u) = f on a bracket, with u = g on its clamped face and no flux elsewhere.
// Usage: example-poisson [mesh.msh [refinements]]

#include <fmt/format.h>

#include <sumac/sumac.h>

// The integral of k grad u . grad v, for a CPU's SIMD lanes and a GPU's threads alike.
struct Poisson {
  template <class Cell, class Source, class Target, class Coefficient>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Coefficient k) const {
    sumac::FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(sumac::gradients);
    cell.for_each_q_point([&](auto q) { phi.submit_gradient(k(q) * phi.get_gradient(q), q); });
    phi.integrate(sumac::gradients);
    phi.distribute_local_to_global(dst);
  }
};

// The integral of f v.
struct Load {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst) const {
    sumac::FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) {
      const auto x = cell.quadrature_point(q);
      phi.submit_value(1 + x[0] * x[1], q);
    });
    phi.integrate(sumac::values);
    phi.distribute_local_to_global(dst);
  }
};

double diffusivity(const sumac::Point<3>& x) {
  return 1 + 0.5 * std::sin(2 * x[0]) * std::cos(3 * x[1]) + x[2] * x[2];
}

double clamp_value(const sumac::Point<3>& x) {
  return 1 + std::sin(M_PI * x[1]) * std::cos(2 * x[2]);
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 3;
  auto mesh = sumac::Mesh<3>::read(argc > 1 ? argv[1] : EXAMPLE_MESHES "/bracket.msh");
  mesh.refine(argc > 2 ? std::stoi(argv[2]) : 0);
  const sumac::FunctionSpace<3> space(mesh, degree, sumac::dirichlet({"clamp"}));
  const sumac::MatrixFree<sumac::Element<3, degree>> matrix_free(space);
  const sumac::Operator A(matrix_free,
                          sumac::cell_term(Poisson{}, sumac::coefficient(diffusivity)));

  // u starts with the boundary values. Its correction solves A du = b - A u.
  auto u = matrix_free.create_vector();
  auto du = matrix_free.create_vector();
  auto b = matrix_free.create_vector();
  auto Au = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {"clamp"}, clamp_value, u);
  matrix_free.cell_loop(Load{}, u, b);
  A.vmult_plain(Au, u);
  b.add(-1, Au);

  sumac::CG cg({/*relative_tolerance=*/1e-12});
  const auto result = cg.solve(A, du, b, sumac::Jacobi(A.diagonal()));
  result.require_success();
  u.add(1, du);

  constexpr int n_applies = 50;
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int i = 0; i < n_applies; ++i) A.vmult(Au, u);
  Kokkos::fence();
  const double dofs_per_second = n_applies * space.n_dofs() / timer.seconds();

  const double norm = sumac::l2_norm(space, u);
  sumac::write_vtu("poisson.vtu", mesh, {{"u", space, u}});
  if (runtime.is_root()) {
    fmt::print("{} cells, {} DoFs. {}\n", mesh.n_cells(), space.n_dofs(), result.message());
    fmt::print("L2 norm: {:.10f}\n", norm);
    fmt::print("Throughput: {:.4g} GDoF/s\nWrote poisson.vtu\n", 1e-9 * dofs_per_second);
  }
}
