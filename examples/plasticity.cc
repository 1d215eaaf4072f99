// A rigid rod is pulled out of the steel sleeve that it is bonded to, and let back a little. The
// sleeve yields from the inside. This models a quarter of it, in mm and N.
// Usage: example-plasticity

#include <fmt/format.h>
#include <sumac/sumac.h>

// J2 plasticity with linear isotropic hardening. The history is the plastic strain by rows, and
// then its accumulated size.
struct Plasticity {
  sumac::Lame elastic;
  double yield_stress;
  double hardening;

  // The radial return mapping.
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto next_history(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    Gradient strain = grad_u;
    for (int k = 0; k < 9; ++k) strain[k / 3][k % 3] -= at.coefficient(0, k);
    const auto deviator = sumac::hooke(-2 * elastic.mu / 3, elastic.mu, strain);
    const auto von_mises = max(sqrt(1.5 * dot(deviator, deviator)), yield_stress / 2);
    const auto excess = von_mises - yield_stress - hardening * at.coefficient(0, 9);
    // A point that rounding has left just outside the yield surface starts a step as elastic.
    const auto flow =
        select(excess > 1e-10 * yield_stress, excess, 0) / (3 * elastic.mu + hardening);

    sumac::Tensor<std::decay_t<decltype(flow)>, 10> history;
    for (int k = 0; k < 9; ++k)
      history[k] = at.coefficient(0, k) + 1.5 * flow / von_mises * deviator[k / 3][k % 3];
    history[9] = at.coefficient(0, 9) + flow;
    return history;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    const auto history = next_history(u, grad_u, at);
    Gradient strain = grad_u;
    for (int k = 0; k < 9; ++k) strain[k / 3][k % 3] -= history[k];
    return sumac::hooke(elastic.lambda, elastic.mu, strain);
  }
};

struct PlasticStrain {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    return at.coefficient(0, 9);
  }
};

struct Pull {
  SUMAC_FUNCTION sumac::Point<3> operator()(const sumac::Point<3>& /*x*/, double distance) const {
    return {0, 0, distance};
  }
};

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<3>::box({10, 0, 0}, {20, M_PI / 2, 5}, {16, 8, 2});
  mesh.transform(
      [](const sumac::Point<3>& x) {
        return sumac::Point<3>{x[0] * std::cos(x[1]), x[0] * std::sin(x[1]), x[2]};
      },
      /*mapping_degree=*/2);
  const auto fixed =
      sumac::dirichlet({"xmin", "xmax"}) + sumac::dirichlet({"zmin", "zmax"}, {0, 1});
  const sumac::FunctionSpace<3> space(mesh, /*degree=*/2, /*n_components=*/3, fixed);
  const sumac::MatrixFree<sumac::Element<3, 2, 3>> matrix_free(space);
  sumac::DirichletData rod;
  rod.add(space, {"xmin"}, Pull{});

  const Plasticity steel{sumac::lame(200e3, 0.3), /*yield_stress=*/250, /*hardening=*/10e3};
  const auto history = matrix_free.create_point_data(10);
  sumac::NonlinearProblem problem(matrix_free, sumac::physics(steel, history));
  auto u = matrix_free.create_vector();
  problem.commit(u);

  sumac::CG cg;
  sumac::Newton newton(cg);
  newton.rule.max_iterations = 15;
  for (const double distance : {0.01, 0.03, 0.05, 0.07, 0.065}) {
    rod.apply(distance, u);
    const auto result = newton.solve(problem, u);
    result.require_success();
    const double force = problem.reaction({"xmin"}, u)[2];
    problem.commit(u);
    if (runtime.is_root())
      fmt::print("Force at {} mm: {:.3g} kN after {} Newton steps\n", distance, force / 1e3,
                 result.iterations);
  }

  const sumac::FunctionSpace<3> scalars(mesh, /*degree=*/1);
  const auto strain =
      sumac::project(scalars, matrix_free, sumac::quantity(PlasticStrain{}, history));
  sumac::write_vtu("plasticity.vtu", mesh,
                   {{"displacement", space, u}, {"plastic_strain", scalars, strain}});
}
