// A rotor stirs a drop of dye into syrup, and unstirs it by turning back. Stokes' equations give
// the velocity, which carries the dye on a discontinuous space.
// Usage: example-stirring

#include <fmt/format.h>
#include <sumac/sumac.h>

using Point = sumac::Point<2>;

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  auto mesh = sumac::Mesh<2>::read(EXAMPLE_MESHES "/ring.inp");
  mesh.refine(3);

  const sumac::FunctionSpace<2> vectors(mesh, 2, /*n_components=*/2, sumac::dirichlet_everywhere());
  const sumac::FunctionSpace<2> scalars(mesh, 1);
  using TaylorHood = sumac::MixedElement<sumac::Element<2, 2, 2>, sumac::Element<2, 1>>;
  const sumac::MatrixFree<TaylorHood> syrup(sumac::MixedSpace(vectors, scalars));
  auto flow = syrup.create_vector();
  auto& velocity = flow.block(0);
  const auto rotation = [](const Point& x) { return Point{-x[1], x[0]}; };
  sumac::set_dirichlet_values(vectors, {"rotor"}, rotation, velocity);
  sumac::NonlinearProblem problem(sumac::WithDirectSolver(), syrup, sumac::stokes());
  sumac::GMRES gmres;
  sumac::Newton(gmres).solve(problem, flow).require_success();

  const auto space = sumac::discontinuous_space(mesh, /*degree=*/2);
  const sumac::MatrixFree<sumac::DiscontinuousElement<2, 2>> cells(space);
  const Point start{0.72, 0};
  const auto drop = [=](const Point& x) { return std::exp(-50 * dot(x - start, x - start)); };
  auto dye = sumac::project(space, cells.tabulate(drop));

  const auto transport = sumac::upwind_advection(sumac::coefficient(vectors, velocity));
  sumac::LowStorageRungeKutta stepper(cells, transport);
  const int n_steps = static_cast<int>(std::ceil(M_PI / stepper.stable_step(dye)));
  const double dt = M_PI / n_steps;
  const auto make_half_a_turn = [&] {
    for (int step = 0; step < n_steps; ++step) stepper.step(dye, step * dt, dt);
  };

  // In Couette's flow, this is where the drop's center goes. The dye there is 1.
  const double angle = M_PI * (1 / dot(start, start) - 1) / 3;
  const Point end = norm(start) * Point{std::cos(angle), std::sin(angle)};
  const sumac::PointEvaluator<2> probes(mesh, {start, end});

  make_half_a_turn();
  const double stirred = probes.evaluate(space, dye).value(1);
  sumac::write_vtu("stirring.vtu", mesh, {{"dye", space, dye}, {"velocity", vectors, velocity}});

  velocity.scale(-1);  // The stepper reads the velocity in each stage.
  make_half_a_turn();
  const double unstirred = probes.evaluate(space, dye).value(0);
  if (runtime.is_root())
    fmt::print("Dye at the drop's center\n  stirred: {:.3f}\n  unstirred: {:.3f}\n", stirred,
               unstirred);
}
