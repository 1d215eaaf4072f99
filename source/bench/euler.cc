#include "euler.h"

#include <CLI/CLI.hpp>

#include "bench.h"
#include "euler_law.h"
#include "harness.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/problems/low_storage_runge_kutta.h"

namespace sumac::bench {
namespace {

using EulerElement = DiscontinuousElement<3, 4, 5>;

struct EulerOptions {
  int degree = EulerElement::degree;
  std::vector<std::string> geometries{"cartesian"};
  double dofs = 2e6;
  bool json = false;
};

void measure_euler(const EulerOptions& options, const std::string& geometry) {
  constexpr int degree = EulerElement::degree;
  constexpr int n_components = EulerElement::n_components;
  constexpr int n_stages = 5;
  const Box box = box_for(degree, options.dofs / n_components, /*discontinuous=*/true);
  const Mesh<3> mesh = box_mesh(box, geometry, degree);

  const Stopwatch setup;
  const auto space = discontinuous_space(mesh, degree, n_components);
  const MatrixFree<EulerElement> matrix_free(space);
  LowStorageRungeKutta stepper(matrix_free, physics(EulerLaw()), boundary_physics({}, EulerLaw()));
  auto u = matrix_free.create_vector();
  const double setup_seconds = setup.seconds();

  double time = 0;
  const double dt = 0.01 / static_cast<double>(box.n_cells(0));
  const auto exact = [&](const sumac::Point<3>& x) { return density_wave(x, time); };
  const auto step = [&] {
    stepper.step(u, time, dt);
    time += dt;
  };
  interpolate(space, exact, u);
  step();
  const double checksum = u.dot(u);
  const double error = l2_error(space, u, exact);

  const double seconds = median_seconds(step) / n_stages;
  print_row({{"problem", "euler"},
             {"degree", degree},
             {"geometry", geometry},
             {"n_dofs", space.n_dofs()},
             {"gdofs_per_second", 1e-9 * static_cast<double>(space.n_dofs()) / seconds},
             {"stage_seconds", seconds},
             {"setup_seconds", setup_seconds},
             {"checksum", checksum},
             {"error", error}},
            options.json);
}

}  // namespace

void add_euler_command(CLI::App& bench) {
  const auto options = std::make_shared<EulerOptions>();
  CLI::App& command =
      *bench.add_subcommand("euler", "Time a Runge-Kutta stage of Euler's equations, by DG");
  command.option_defaults()->always_capture_default()->delimiter(',');
  command.add_option("--degree", options->degree, "Of all five unknowns")
      ->check(CLI::IsMember({options->degree}));
  command.add_option("--geometry", options->geometries, "One or more")
      ->check(CLI::IsMember({"cartesian", "deformed", "curved"}));
  add_size_option(command, options->dofs);
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([options] {
    for (const auto& geometry : options->geometries) measure_euler(*options, geometry);
  });
}

}  // namespace sumac::bench
