// Solves -div(grad u) + 2 u^2 = -4 on an octagon, with u = x^2 + y^2 on its boundary.
// Usage: example-nonlinear_poisson [cg|richardson [mesh.msh]]

#include <fmt/format.h>
#include <sumac/sumac.h>

// -div flux = source. The Jacobian, its diagonal and the multigrid levels follow from this.
struct NonlinearPoisson {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& /*at*/) const {
    return -4 - 2 * u * u;
  }
};

double boundary_value(const sumac::Point<2>& x) { return dot(x, x); }

std::unique_ptr<sumac::LinearSolver<double>> solver_named(const std::string& name) {
  if (name == "cg") return std::make_unique<sumac::CG<>>();
  if (name == "richardson") return std::make_unique<sumac::Richardson<>>();
  throw sumac::InputError("There is no solver '" + name + "'. Choose cg or richardson.");
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 2;
  const auto inner_solver = solver_named(argc > 1 ? argv[1] : "cg");
  auto mesh = sumac::Mesh<2>::read(argc > 2 ? argv[2] : EXAMPLE_MESHES "/octagon.msh");
  mesh.refine(2);
  const sumac::FunctionSpace<2> space(mesh, degree, sumac::dirichlet_everywhere());
  const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
  sumac::NonlinearProblem problem(matrix_free, sumac::physics(NonlinearPoisson{}));

  auto u = matrix_free.create_vector();
  sumac::set_dirichlet_values(space, {}, boundary_value, u);
  sumac::Newton newton(*inner_solver, {/*relative_tolerance=*/1e-12});
  const auto result = newton.solve(problem, u);
  result.require_success();

  const double norm = sumac::l2_norm(space, u);
  const double seminorm = sumac::h1_seminorm(space, u);
  sumac::write_vtu("nonlinear_poisson.vtu", mesh, {{"u", space, u}});
  if (runtime.is_root()) {
    fmt::print("{}\nLinear iterations: {}\n", result.message(), result.linear_iterations);
    fmt::print("L2 norm: {:.12g}\nH1 seminorm: {:.12g}\n", norm, seminorm);
  }
}
