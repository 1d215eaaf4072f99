// Natural convection in a square whose left wall is hot and whose right wall is cold, after de Vahl
// Davis. One law couples the velocity v, the pressure p and the temperature T.

#include <fmt/format.h>
#include <sumac/sumac.h>

// For each field, -div flux = source. The coefficient is the Rayleigh number.
struct Boussinesq {
  double prandtl = 0.71;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    const auto& [v, p, T] = u;
    const auto& [grad_v, grad_p, grad_T] = grad_u;
    const auto stress = prandtl * grad_v - sumac::diagonal_matrix<2>(p);
    return sumac::PerField{stress, sumac::NoTerm(), grad_T};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad_u, const At& at) const {
    const auto& [v, p, T] = u;
    const auto& [grad_v, grad_p, grad_T] = grad_u;
    const auto buoyancy = at.coefficient(0) * prandtl * T * sumac::Point<2>{0, 1};
    return sumac::PerField{buoyancy - grad_v * v, trace(grad_v), -dot(v, grad_T)};
  }
};

// The horizontal heat flux, whose integral is the Nusselt number.
struct HeatFlux {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad_u, const At& /*at*/) const {
    const auto& [v, p, T] = u;
    const auto& [grad_v, grad_p, grad_T] = grad_u;
    return v[0] * T - grad_T[0];
  }
};

// Makes the cells thinner at the walls, where the boundary layers are.
sumac::Point<2> grade(const sumac::Point<2>& x) {
  return {x[0] - 0.1 * std::sin(2 * M_PI * x[0]), x[1] - 0.1 * std::sin(2 * M_PI * x[1])};
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<2>::cube();
  mesh.refine(5);
  mesh.transform(grade, /*mapping_degree=*/1);

  const sumac::FunctionSpace<2> velocity(mesh, 2, /*n_components=*/2,
                                         sumac::dirichlet_everywhere());
  const sumac::FunctionSpace<2> pressure(mesh, 1);
  const sumac::FunctionSpace<2> temperature(mesh, 2, sumac::dirichlet({"xmin", "xmax"}));
  using Element =
      sumac::MixedElement<sumac::Element<2, 2, 2>, sumac::Element<2, 1>, sumac::Element<2, 2>>;
  const sumac::MatrixFree<Element> matrix_free(sumac::MixedSpace(velocity, pressure, temperature));

  double rayleigh = 0;
  sumac::NonlinearProblem problem(sumac::WithDirectSolver(), matrix_free,
                                  sumac::physics(Boussinesq(), std::cref(rayleigh)));
  auto u = matrix_free.create_vector();
  const auto conduction = [](const sumac::Point<2>& x) { return 1 - x[0]; };
  sumac::interpolate(temperature, conduction, u.block(2));

  // Each solution is the guess for the next Rayleigh number.
  sumac::GMRES gmres;
  sumac::Newton newton(gmres);
  for (const double next : {1e3, 1e4, 1e5}) {
    rayleigh = next;
    newton.solve(problem, u).require_success();
    const double nusselt = sumac::integral(matrix_free, sumac::quantity(HeatFlux()), u);
    if (runtime.is_root()) fmt::print("Nusselt number at Ra = {:g}: {:.3f}\n", rayleigh, nusselt);
  }
  sumac::write_vtu("heated_cavity.vtu", mesh,
                   {{"velocity", velocity, u.block(0)},
                    {"pressure", pressure, u.block(1)},
                    {"temperature", temperature, u.block(2)}});
}
