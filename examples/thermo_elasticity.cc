// The thermal stress in a steel pipe whose bore is 100 K hotter than its skin. The temperature is
// solved on a space of its own, and the law of elasticity reads it. Units are mm, MPa and K.

#include <fmt/format.h>
#include <sumac/sumac.h>

// Hooke's law with thermal expansion, in plane strain. The coefficient is the temperature.
struct ThermoElastic {
  sumac::Lame material;
  double expansion;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    const auto pressure = (3 * material.lambda + 2 * material.mu) * expansion * at.coefficient();
    return sumac::hooke(material.lambda, material.mu, grad_u) - sumac::diagonal_matrix<2>(pressure);
  }
};

// The stress along a wall.
struct HoopStress {
  ThermoElastic law;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto operator()(const U& u, const Gradient& grad_u, const At& at) const {
    const auto stress = law.flux(u, grad_u, at);
    return trace(stress) - dot(at.normal(), stress * at.normal());
  }
};

sumac::Point<2> from_polar(const sumac::Point<2>& x) {
  return {x[0] * std::cos(x[1]), x[0] * std::sin(x[1])};
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  sumac::CG cg;
  sumac::Newton newton(cg);

  // A quarter of the cross-section. The group "xmin" is the bore, and "xmax" is the skin.
  constexpr double bore = 50;
  constexpr double skin = 100;
  auto mesh = sumac::Mesh<2>::box({bore, 0}, {skin, M_PI / 2}, {2, 2});
  mesh.refine(5);
  mesh.transform(from_polar, /*mapping_degree=*/2);

  const sumac::FunctionSpace<2> scalars(mesh, 2, sumac::dirichlet({"xmin", "xmax"}));
  const sumac::MatrixFree<sumac::Element<2, 2>> thermal(scalars);
  auto T = thermal.create_vector();
  const auto hot = [](const sumac::Point<2>& /*x*/) { return 100.0; };
  sumac::set_dirichlet_values(scalars, {"xmin"}, hot, T);
  sumac::NonlinearProblem conduction(thermal, sumac::laplace());
  newton.solve(conduction, T).require_success();

  // The two cuts slide along the axes.
  const auto symmetry = sumac::dirichlet({"ymin"}, {1}) + sumac::dirichlet({"ymax"}, {0});
  const sumac::FunctionSpace<2> vectors(mesh, 2, /*n_components=*/2, symmetry);
  const sumac::MatrixFree<sumac::Element<2, 2, 2>> elastic(vectors);
  auto u = elastic.create_vector();
  const ThermoElastic steel{sumac::lame(/*youngs_modulus=*/200e3, 0.3), /*expansion=*/12e-6};

  const auto temperature = sumac::coefficient(scalars, T);
  sumac::NonlinearProblem equilibrium(elastic, sumac::physics(steel, temperature));
  newton.solve(equilibrium, u).require_success();

  const auto hoop_stress = sumac::quantity(HoopStress{steel}, temperature);
  const auto mean_on = [&](const char* wall, double radius) {
    return sumac::integral(sumac::Boundary(elastic, {wall}), hoop_stress, u) / (radius * M_PI / 2);
  };
  const double inside = mean_on("xmin", bore);
  const double outside = mean_on("xmax", skin);
  if (runtime.is_root())
    fmt::print("Hoop stress at the bore: {:.1f}\nAt the skin: {:.1f}\n", inside, outside);
  sumac::write_vtu("thermo_elasticity.vtu", mesh,
                   {{"temperature", scalars, T}, {"displacement", vectors, u}});
}
