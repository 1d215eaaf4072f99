// Solves -div grad u = f in the unit square with discontinuous elements, by the symmetric interior
// penalty method and multigrid CG. The errors fall as h^4 and, in the gradient, as h^3.
// Usage: example-interior_penalty [refinements]

#include <fmt/format.h>

#include <sumac/sumac.h>

using Point = sumac::Point<2>;
constexpr double wave_number = 2 * M_PI;

double exact(const Point& x) { return std::sin(wave_number * x[0]) * std::sin(wave_number * x[1]); }

Point exact_gradient(const Point& x) {
  const Point angle = wave_number * x;
  return wave_number *
         Point{std::cos(angle[0]) * std::sin(angle[1]), std::sin(angle[0]) * std::cos(angle[1])};
}

double source(const Point& x) { return 2 * wave_number * wave_number * exact(x); }

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 3;
  const int n_refinements = argc > 1 ? std::stoi(argv[1]) : 4;

  // The least penalty that squares need. The default is twice that, for skewed cells.
  const auto form = sumac::interior_penalty_laplace(1.0, sumac::dirichlet_everywhere(), 1.0);
  const auto wall_values = sumac::weak_dirichlet(form, sumac::coefficient(exact));
  const auto load = sumac::load(sumac::coefficient(source));

  auto mesh = sumac::Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  for (int refinement = 1; refinement <= n_refinements; ++refinement) {
    mesh.refine();

    const auto space = sumac::discontinuous_space(mesh, degree);
    const sumac::MatrixFree<sumac::DiscontinuousElement<2, degree>> matrix_free(space);
    const sumac::Operator A(matrix_free, form);
    const auto b = sumac::load_vector(matrix_free, load, wall_values);

    auto u = matrix_free.create_vector();
    sumac::CG cg({/*relative_tolerance=*/1e-12});
    const auto result = cg.solve(A, u, b, sumac::Multigrid(matrix_free, form));
    result.require_success();

    const auto errors = sumac::error_norms(space, u, exact, exact_gradient);
    sumac::write_vtu("interior_penalty.vtu", mesh, {{"u", space, u}});
    if (runtime.is_root())
      fmt::print(
          "{1:2} iterations. L2 error on {0} cells: {2:.3e}, H1 error on {0} cells: {3:.3e}\n",
          mesh.n_cells(), result.iterations, errors.l2_norm, errors.h1_seminorm);
  }
}
