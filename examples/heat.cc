// Solves du/dt - div(k grad u) = f on a plate of steel and copper with a hole. The source, the
// temperature on the left, the flux on the right and the cooling in the hole all change in time.
// Usage: example-heat [backward-euler|crank-nicolson|bdf2|sdirk2|sdirk3 [cg|richardson]]

#include <fmt/format.h>

#include <sumac/sumac.h>

#include <map>

struct Conduction {
  static constexpr int steel = 101;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    return select(at.material() == steel, 0.2, 1.0) * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& /*u*/, const Gradient& /*grad_u*/, const At& at) const {
    const auto x = at.point();
    return (1 + 2 * at.time()) * sin(M_PI * x[1]) * x[0];
  }
};

struct Heating {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& /*u*/, const At& at) const {
    return at.time() * at.point()[1];
  }
};

struct Cooling {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& u, const At& at) const {
    return 1 - at.time() - 2 * u;
  }
};

struct LeftTemperature {
  SUMAC_FUNCTION double operator()(const sumac::Point<2>& x, double t) const {
    return std::sin(3 * t) * (1 + x[1]);
  }
};

double initial_temperature(const sumac::Point<2>& x) {
  return std::sin(M_PI * x[0] / 4) * (1 + 0.5 * std::cos(M_PI * x[1]));
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  sumac::CG cg({/*relative_tolerance=*/1e-12});
  sumac::Richardson richardson(cg.rule);
  richardson.damping = 1;  // Multigrid needs no damping.
  const std::map<std::string, sumac::LinearSolver<double>*> solvers{{"cg", &cg},
                                                                    {"richardson", &richardson}};
  const std::map<std::string, sumac::TimeScheme> schemes{
      {"backward-euler", sumac::TimeScheme::backward_euler},
      {"crank-nicolson", sumac::TimeScheme::crank_nicolson},
      {"bdf2", sumac::TimeScheme::bdf2},
      {"sdirk2", sumac::TimeScheme::sdirk2},
      {"sdirk3", sumac::TimeScheme::sdirk3}};
  const auto scheme = schemes.find(argc > 1 ? argv[1] : "crank-nicolson");
  const auto solver = solvers.find(argc > 2 ? argv[2] : "cg");
  if (argc > 3 || scheme == schemes.end() || solver == solvers.end())
    throw sumac::InputError(
        "Usage: example-heat [backward-euler|crank-nicolson|bdf2|sdirk2|sdirk3 [cg|richardson]]");

  constexpr int degree = 2;
  auto mesh = sumac::Mesh<2>::read(EXAMPLE_MESHES "/plate_with_hole.msh");
  mesh.refine();
  const sumac::FunctionSpace<2> space(mesh, degree, sumac::dirichlet({"left"}));
  const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
  sumac::TransientProblem problem(matrix_free, sumac::physics(Conduction{}),
                                  sumac::boundary_physics({"right"}, Heating{}),
                                  sumac::boundary_physics({"hole"}, Cooling{}));
  problem.dirichlet_values.add(space, {"left"}, LeftTemperature{});
  problem.is_linear = true;

  auto u = matrix_free.create_vector();
  sumac::interpolate(space, initial_temperature, u);
  sumac::TimeStepper stepper(problem, {scheme->second, /*step=*/0.025}, *solver->second);
  sumac::TimeSeries series("heat.pvd", mesh);
  sumac::TimeResult result;
  for (const double time : {0.0, 0.1, 0.2, 0.3, 0.4, 0.5}) {
    const sumac::LogStage stage("time loop");
    result = stepper.advance(u, time);
    result.require_success();
    series.write(time, mesh, {{"temperature", space, u}});
  }

  const double l2_norm = sumac::l2_norm(space, u);
  const double h1_seminorm = sumac::h1_seminorm(space, u);
  const double integral = sumac::integral(space, u);
  if (runtime.is_root()) {
    fmt::print("{} cells, {} DoFs, {} with {}\n", mesh.n_cells(), space.n_dofs(), scheme->first,
               solver->first);
    fmt::print("Steps: {}\nLinear iterations: {}\n", result.steps, result.linear_iterations);
    fmt::print("L2 norm: {:.12f}\nH1 seminorm: {:.12f}\nIntegral: {:.12f}\nWrote heat.pvd\n",
               l2_norm, h1_seminorm, integral);
  }
}
