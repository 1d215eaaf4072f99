// Solves -div grad u + w . grad u = f in the unit square by GMRES with multigrid. The source f is
// made for u = sin(pi x) sin(pi y), and the error falls like h^(degree + 1).

#include <fmt/format.h>
#include <sumac/sumac.h>

using Point = sumac::Point<2>;
constexpr int degree = 2;
constexpr Point wind{2, 1};

// The integral of grad u . grad v + (w . grad u) v.
struct AdvectionDiffusion {
  Point w;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    sumac::FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(sumac::gradients);
    cell.for_each_q_point([&](auto q) {
      const auto grad_u = phi.get_gradient(q);
      phi.submit_value(dot(w, grad_u), q);
      phi.submit_gradient(grad_u, q);
    });
    phi.integrate(sumac::values | sumac::gradients);
    phi.distribute_local_to_global(dst);
  }
};

double exact(const Point& x) { return std::sin(M_PI * x[0]) * std::sin(M_PI * x[1]); }

double source(const Point& x) {
  const double a = M_PI * x[0], b = M_PI * x[1];
  const Point gradient = M_PI * Point{std::cos(a) * std::sin(b), std::sin(a) * std::cos(b)};
  return 2 * M_PI * M_PI * exact(x) + dot(wind, gradient);
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<2>::cube();
  mesh.refine(4);
  double errors[2];
  for (double& error : errors) {
    mesh.refine();
    const sumac::FunctionSpace<2> space(mesh, degree, sumac::dirichlet_everywhere());
    const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
    const sumac::Operator A(matrix_free, AdvectionDiffusion{wind});
    const sumac::Multigrid multigrid(matrix_free, AdvectionDiffusion{wind});
    auto u = matrix_free.create_vector();
    const auto b = sumac::load_vector(matrix_free, sumac::load(sumac::coefficient(source)));
    sumac::GMRES gmres({/*relative_tolerance=*/1e-10});
    gmres.flexible = true;  // The V-cycle is in single precision.
    gmres.solve(A, u, b, multigrid).require_success();
    error = sumac::l2_error(space, u, exact);
    sumac::write_vtu("advection.vtu", mesh, {{"u", space, u}});
    if (runtime.is_root()) fmt::print("L2 error: {:.3e}\n", error);
  }
  if (runtime.is_root()) fmt::print("Rate: {:.1f}\n", std::log2(errors[0] / errors[1]));
}
