// A piston drives an elastic wave into aluminum, and a slower plastic one behind it. Then it stops,
// and the metal that it has crushed pulls on it. The run leaves a checkpoint, from which another
// can go on with any number of ranks. The units are m, s and kg.
// Usage: example-impact [impact.h5]

#include <fmt/format.h>
#include <sumac/sumac.h>

// Perfect plasticity in plane strain. The history is the plastic strain in the plane, by rows.
struct Plasticity {
  double bulk_modulus;
  double mu;
  double yield_stress;

  // The radial return mapping. A deviator has no trace, which gives its entry out of the plane.
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto next_history(const U& /*u*/, const Gradient& grad_u, const At& at) const {
    Gradient plastic;
    for (int k = 0; k < 4; ++k) plastic[k / 2][k % 2] = at.coefficient(0, k);
    const auto deviator = sumac::hooke(-2 * mu / 3, mu, grad_u) - 2 * mu * plastic;
    const auto square = 1.5 * (dot(deviator, deviator) + trace(deviator) * trace(deviator));
    const auto overstress = sqrt(max(square / (yield_stress * yield_stress), 1));
    return plastic + (1 - 1 / overstress) / (2 * mu) * deviator;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad_u, const At& at) const {
    const double lambda = bulk_modulus - 2 * mu / 3;
    return sumac::hooke(lambda, mu, grad_u) - 2 * mu * next_history(u, grad_u, at);
  }
};

// The piston's displacement. It moves at 60 m/s from 0.2 to 0.6 microseconds, and starts and stops
// smoothly.
struct Piston {
  SUMAC_FUNCTION static double ramp(double t) { return 2e-8 * std::log(1 + std::exp(t / 2e-8)); }

  SUMAC_FUNCTION double operator()(const sumac::Point<2>& /*x*/, double t) const {
    return 60 * (ramp(t - 2e-7) - ramp(t - 6e-7));
  }
};

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  if (argc > 2) throw sumac::InputError("Usage: example-impact [impact.h5]");
  auto mesh = sumac::Mesh<2>::read(EXAMPLE_MESHES "/strip.inp", sumac::Simplices::keep);
  mesh.refine(3);
  const auto held = sumac::dirichlet({"piston"}, {0}) + sumac::dirichlet({"bottom", "top"}, {1});
  const sumac::FunctionSpace<2> space(mesh, /*degree=*/2, /*n_components=*/2, held);
  const sumac::MatrixFree<sumac::SimplexElement<2, 2, 2>> matrix_free(space);

  const Plasticity aluminum{/*bulk_modulus=*/76e9, /*mu=*/26e9, /*yield_stress=*/300e6};
  const auto history = matrix_free.create_point_data(4);
  sumac::TransientProblem problem(sumac::WithJacobi(), matrix_free,
                                  sumac::physics(aluminum, history), sumac::capacity(2700));
  problem.dirichlet_values.add(space, {"piston"}, Piston{}, /*components=*/{0});
  sumac::TimeStepper stepper(problem, {sumac::TimeScheme::leapfrog, /*step=*/3e-9});

  auto u = matrix_free.create_vector();
  auto velocity = matrix_free.create_vector();
  const auto advance_to = [&](double time) {
    stepper.advance(u, velocity, time).require_success();
    const double force = problem.reaction({"piston"}, time, u, stepper.acceleration())[0];
    if (runtime.is_root()) fmt::print("Force at {:.0f} ns: {:.1f} kN/m\n", 1e9 * time, force / 1e3);
  };

  const std::vector<sumac::CheckpointItem> state{{"u", space, u},
                                                 {"velocity", space, velocity},
                                                 {"history", history},
                                                 {"stepper", space, stepper}};
  if (argc == 2) {
    sumac::Checkpoint(argv[1]).load(mesh, state);
  } else {
    advance_to(4e-7);
    advance_to(8e-7);
    sumac::save_checkpoint("impact.h5", mesh, state);
  }
  advance_to(1e-6);

  const sumac::FunctionSpace<2> tensors(mesh, /*degree=*/1, /*n_components=*/4);
  sumac::write_vtu("impact.vtu", mesh,
                   {{"velocity", space, velocity},
                    {"plastic_strain", tensors, sumac::project(tensors, history)}});
}
