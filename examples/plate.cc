// Heat conduction in a plate of steel and copper, with Dirichlet, Neumann and Robin conditions.
// Usage: example-plate [mesh.msh]

#include <fmt/format.h>
#include <sumac/sumac.h>

struct Conduction {
  int copper;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return select(at.material() == copper, 8, 1) * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    const auto x = at.point();
    return 2 + sin(3 * x[0]) * x[1];
  }
};

double left_value(const sumac::Point<2>& x) { return 1 + 0.5 * std::sin(2 * M_PI * x[1]); }
double right_flux(const sumac::Point<2>& x) { return 3 * x[1] * (1 - x[1]) + 0.5; }
double hole_value(const sumac::Point<2>& x) { return 2 + x[0]; }

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 3;
  auto mesh = sumac::Mesh<2>::read(argc > 1 ? argv[1] : EXAMPLE_MESHES "/plate_with_hole.msh");
  mesh.refine(1);
  const sumac::FunctionSpace<2> space(mesh, degree, sumac::dirichlet({"left"}));
  const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
  sumac::NonlinearProblem problem(matrix_free,
                                  sumac::physics(Conduction{mesh.material_tag("copper")}),
                                  sumac::neumann({"right"}, sumac::coefficient(right_flux)),
                                  sumac::robin({"hole"}, 5, sumac::coefficient(hole_value)));

  auto u = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {"left"}, left_value, u);
  sumac::CG cg({/*relative_tolerance=*/1e-13});
  sumac::Newton newton(cg, {/*relative_tolerance=*/1e-12});
  newton.inexact = false;  // The problem is linear, so one exact step solves it.
  const auto result = newton.solve(problem, u);
  result.require_success();

  const double norm = sumac::l2_norm(space, u);
  const double seminorm = sumac::h1_seminorm(space, u);
  sumac::write_vtu("plate.vtu", mesh, {{"temperature", space, u}});
  if (runtime.is_root()) {
    fmt::print("{}\nLinear iterations: {}\n", result.message(), result.linear_iterations);
    fmt::print("L2 norm: {:.12g}\nH1 seminorm: {:.12g}\n", norm, seminorm);
  }
}
