// A rubber block, clamped at its base, is stretched and sheared by a load on its top.
// Usage: example-neo_hookean

#include <fmt/format.h>
#include <sumac/sumac.h>

struct NeoHookean {
  sumac::Lame material;

  // The first Piola-Kirchhoff stress.
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    const auto F = sumac::diagonal_matrix<3>(1.0) + grad_u;
    const auto G = transpose(inverse(F));
    return material.mu * (F - G) + material.lambda * log(determinant(F)) * G;
  }
};

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 2;
  auto mesh = sumac::Mesh<3>::cube();
  mesh.refine(2);
  const sumac::FunctionSpace<3> space(mesh, degree, /*n_components=*/3, sumac::dirichlet({"zmin"}));
  const sumac::MatrixFree<sumac::Element<3, degree, 3>> matrix_free(space);
  sumac::NonlinearProblem problem(matrix_free, sumac::physics(NeoHookean{sumac::lame(10, 0.3)}),
                                  sumac::traction({"zmax"}, sumac::Point<3>{0.5, 0, 2}));

  sumac::CG cg({/*relative_tolerance=*/1e-12});
  sumac::Newton newton(cg);
  newton.inexact = false;  // Exact steps show the quadratic convergence.
  newton.monitor = [&](int step, double residual) {
    if (runtime.is_root()) fmt::print("Residual {}: {:.3e}\n", step, residual);
  };
  auto u = matrix_free.create_vector();
  const auto result = newton.solve(problem, u);
  result.require_success();

  const double norm = sumac::l2_norm(space, u);
  sumac::write_vtu("neo_hookean.vtu", mesh, {{"displacement", space, u}});
  if (runtime.is_root())
    fmt::print("Linear iterations: {}\nL2 norm: {:.12g}\n", result.linear_iterations, norm);
}
