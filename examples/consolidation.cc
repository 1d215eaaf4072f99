// A cylinder of wet clay is squeezed from all sides, and drains through its rim. The drained rim
// shrinks and presses on the core, so the pore pressure there first rises above the load. This is
// Biot's theory for incompressible grains and water, with a radius, a load and a diffusivity of 1.
// Usage: example-consolidation

#include <fmt/format.h>
#include <sumac/sumac.h>

// The fields are the displacement, the pore pressure, and the water that a volume has gained. That
// is div u, and has a field of its own because only a field can have a time derivative.
struct Clay {
  double lambda;
  double mu;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& state, const Gradient& gradient, const At& /*at*/) const {
    const auto& [u, p, water] = state;
    const auto& [grad_u, grad_p, grad_water] = gradient;
    const auto stress = sumac::hooke(lambda, mu, grad_u) - sumac::diagonal_matrix<2>(p);
    return sumac::PerField{stress, sumac::NoTerm(), grad_p};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& state, const Gradient& gradient, const At& /*at*/) const {
    const auto& [u, p, water] = state;
    const auto& [grad_u, grad_p, grad_water] = gradient;
    return sumac::PerField{sumac::NoTerm(), trace(grad_u) - water, sumac::NoTerm()};
  }
};

struct Squeeze {
  template <class U, class At>
  SUMAC_FUNCTION auto boundary_flux(const U& /*u*/, const At& at) const {
    return -at.normal();
  }
};

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<2>::read(EXAMPLE_MESHES "/disk.msh", sumac::Simplices::keep);
  mesh.refine(2);

  // Two points keep the disk from moving as a whole, and carry no load.
  const auto pins = sumac::dirichlet({"center"}) + sumac::dirichlet({"east"}, {1});
  const sumac::FunctionSpace<2> vectors(mesh, /*degree=*/2, /*n_components=*/2, pins);
  const sumac::FunctionSpace<2> scalars(mesh, /*degree=*/1, sumac::dirichlet({"rim"}));
  using Scalar = sumac::SimplexElement<2, 1>;
  using Element = sumac::MixedElement<sumac::SimplexElement<2, 2, 2>, Scalar, Scalar>;
  const sumac::MatrixFree<Element> matrix_free(sumac::MixedSpace(vectors, scalars, scalars));

  sumac::TransientProblem problem(sumac::WithDirectSolver(), matrix_free,
                                  sumac::physics(Clay{/*lambda=*/0.2, /*mu=*/0.4}),
                                  sumac::on_field<0>(sumac::boundary_physics({"rim"}, Squeeze{})),
                                  sumac::on_field<2>(sumac::capacity(1)));
  problem.is_linear = true;
  sumac::TimeStepper stepper(problem, {sumac::TimeScheme::sdirk2, /*step=*/0.01});

  auto state = matrix_free.create_vector();
  const sumac::PointEvaluator<2> center(mesh, {{0, 0}});
  for (const double time : {0.05, 0.1, 0.2}) {
    stepper.advance(state, time).require_success();
    const double pressure = center.evaluate(scalars, state.block(1)).value(0);
    if (runtime.is_root()) fmt::print("Pressure at the center at t = {}: {:.3f}\n", time, pressure);
  }
  sumac::write_vtu(
      "consolidation.vtu", mesh,
      {{"displacement", vectors, state.block(0)}, {"pressure", scalars, state.block(1)}});
}
