// Solves -div grad u + a u = 1 in the unit cube, with u = 0 on its walls, by multigrid CG on finer
// and finer meshes. The number of iterations stays the same.
// Usage: example-helmholtz [refinements]

#include <fmt/format.h>

#include <sumac/sumac.h>

double absorption(const sumac::Point<3>& x) { return 10 / (0.05 + 2 * dot(x, x)); }

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 3;
  const int n_refinements = argc > 1 ? std::stoi(argv[1]) : 4;
  const auto form = sumac::helmholtz(1.0, sumac::coefficient(absorption));

  auto mesh = sumac::Mesh<3>::cube();
  for (int refinement = 1; refinement <= n_refinements; ++refinement) {
    mesh.refine();
    const sumac::FunctionSpace<3> space(mesh, degree, sumac::dirichlet_everywhere());
    const sumac::MatrixFree<sumac::Element<3, degree>> matrix_free(space);
    const sumac::Operator A(matrix_free, form);
    const sumac::Multigrid multigrid(matrix_free, form);

    auto u = matrix_free.create_vector();
    const auto b = sumac::load_vector(matrix_free, sumac::load(1));
    sumac::CG cg({/*relative_tolerance=*/1e-12});
    const auto result = cg.solve(A, u, b, multigrid);
    result.require_success();

    const double norm = sumac::l2_norm(space, u);
    sumac::write_vtu("helmholtz.vtu", mesh, {{"u", space, u}});
    if (runtime.is_root())
      fmt::print("{:2} iterations. L2 norm with {} DoFs: {:.13f}\n", result.iterations,
                 space.n_dofs(), norm);
  }
}
