// Solves Laplace's equation on an L-shape, where the gradient is singular at the inner corner.
// Under uniform refinement the H1 error falls like DoFs^(-1/3) at any degree. Adaptive refinement
// regains the rate of a smooth solution, DoFs^(-degree/2).

#include <fmt/format.h>

#include <sumac/sumac.h>

constexpr int degree = 2;
using Point = sumac::Point<2>;

// The polar angle, from 0 on one edge at the corner to 3 pi / 2 on the other. It jumps only outside
// the domain.
double angle(const Point& x) { return 0.75 * M_PI + std::atan2(-x[0] - x[1], x[1] - x[0]); }

double exact(const Point& x) { return std::cbrt(dot(x, x)) * std::sin(2 * angle(x) / 3); }

Point exact_gradient(const Point& x) {
  return 2 / (3 * std::cbrt(norm(x))) * Point{-std::sin(angle(x) / 3), std::cos(angle(x) / 3)};
}

// Improves u, which holds the solution on the last mesh. Returns the number of iterations.
int solve(const sumac::FunctionSpace<2>& space, sumac::Vector<double>& u) {
  const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
  const sumac::Operator A(matrix_free, sumac::laplace());
  auto residual = matrix_free.create_vector();
  auto error = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {}, exact, u);
  A.vmult_plain(residual, u);

  sumac::CG cg({/*relative_tolerance=*/1e-6});
  const auto result = cg.solve(A, error, residual, sumac::Multigrid(matrix_free, sumac::laplace()));
  result.require_success();
  u.add(-1, error);
  return result.iterations;
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  sumac::FunctionSpace<2> space(sumac::Mesh<2>::read(EXAMPLE_MESHES "/lshape.msh"), degree,
                                sumac::dirichlet_everywhere());
  sumac::Vector<double> u(space.index_map());

  std::vector<double> sizes;
  std::vector<double> errors;
  while (true) {
    const int iterations = solve(space, u);
    sizes.push_back(space.n_dofs());
    errors.push_back(sumac::h1_seminorm_error(space, u, exact_gradient));
    if (runtime.is_root())
      fmt::print("{:6} DoFs, {} iterations, H1 error {:.3e}\n", space.n_dofs(), iterations,
                 errors.back());
    if (space.n_dofs() > 20000) break;

    const auto marks = sumac::mark_cells(space.mesh(), sumac::kelly_indicator(space, u), 0.6);
    space = sumac::adapt(space, marks, u);
  }

  const std::size_t middle = sizes.size() / 2;
  const double rate =
      std::log(errors[middle] / errors.back()) / std::log(sizes.back() / sizes[middle]);
  sumac::write_vtu("adaptivity.vtu", space.mesh(), {{"u", space, u}});
  if (runtime.is_root()) fmt::print("Rate in DoFs: {:.1f}\nWrote adaptivity.vtu\n", rate);
}
