#include "stokes.h"

#include <CLI/CLI.hpp>

#include "extern_terms.h"
#include "harness.h"
#include "stokes_solution.h"
#include "sumac/fields/interpolate.h"
#include "sumac/multigrid/flow_preconditioner.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/quantity.h"
#include "sumac/physics/residual.h"
#include "sumac/solvers/gmres.h"
#include "timed_solves.h"

namespace sumac::bench {
namespace {

using TaylorHood = MixedElement<Element<3, 2, 3>, Element<3, 1>>;

struct StokesOptions {
  int degree = 2;
  double dofs = 1e6;
  MultigridOptions multigrid;
  bool json = false;
};

/// The load vector. Its quadrature has one more point in each direction than the operator's.
Vector<double> stokes_load(const MixedSpace<3>& space) {
  Vector<double> b(space.index_map());
  b.block(0) = load_vector(MatrixFree<Element<3, 2, 3, 4>>(space.field(0)), physics(StokesForce()));
  return b;
}

/// The vector of the checksum.
Vector<double> stokes_field(const MixedSpace<3>& space) {
  const auto velocity = [](const sumac::Point<3>& x) {
    sumac::Point<3> u{};
    for (int c = 0; c < 3; ++c) u[c] = velocity_field({x[0], x[1], x[2]}, c);
    return u;
  };
  const auto pressure = [](const sumac::Point<3>& x) { return field({x[0], x[1], x[2]}); };
  Vector<double> u(space.index_map());
  interpolate(space.field(0), velocity, u.block(0));
  interpolate(space.field(1), pressure, u.block(1));
  return u;
}

void measure_stokes(const StokesOptions& options) {
  const Mesh<3> mesh = box_mesh(stokes_box_for(options.dofs), "cartesian", 1);
  const auto form = stokes(1.0, ViscousStress::laplace);

  const Stopwatch setup;
  const MixedSpace space(FunctionSpace<3>(mesh, 2, 3, dirichlet_everywhere()),
                         FunctionSpace<3>(mesh, 1));
  const MatrixFree<TaylorHood> matrix_free(space);
  const Operator A(matrix_free, form);
  const FlowPreconditioner preconditioner(options.multigrid, matrix_free, form);
  const double setup_seconds = setup.seconds();

  Vector<double> x = stokes_field(space);
  Vector<double> b(space.index_map());
  const double apply_seconds = median_seconds([&] { A.vmult(b, x); });
  const double checksum = x.dot(b);
  b = stokes_load(space);

  GMRES<double> gmres({/*relative_tolerance=*/1e-8});
  gmres.restart = 50;
  gmres.flexible = true;
  const TimedSolves solves = time_solves(gmres, A, x, b, preconditioner);

  const auto squares = integral(matrix_free, quantity(SquaredStokesErrors()), x);
  print_row({{"problem", "stokes"},
             {"degree", options.degree},
             {"n_dofs", space.n_dofs()},
             {"iterations", solves.iterations},
             {"solve_seconds", solves.median_seconds},
             {"first_solve_seconds", solves.first_seconds},
             {"setup_seconds", setup_seconds},
             {"apply_seconds", apply_seconds},
             {"gdofs_per_second", 1e-9 * static_cast<double>(space.n_dofs()) / apply_seconds},
             {"checksum", checksum},
             {"velocity_error", std::sqrt(squares[0])},
             {"pressure_error", std::sqrt(squares[1])}},
            options.json);
}

}  // namespace

void add_stokes_command(CLI::App& bench) {
  const auto options = std::make_shared<StokesOptions>();
  CLI::App& command = *bench.add_subcommand("stokes", "Solve Stokes' equations on a cube by GMRES");
  command.option_defaults()->always_capture_default();
  command.add_option("--degree", options->degree, "Of the velocity")->check(CLI::IsMember({2}));
  add_size_option(command, options->dofs);
  command.add_option("--smoother-degree", options->multigrid.smoother_degree, "Of Chebyshev");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([options] { measure_stokes(*options); });
}

}  // namespace sumac::bench
