#include "solve.h"

#include <CLI/CLI.hpp>

#include "degrees.h"
#include "harness.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/solvers/cg.h"
#include "timed_solves.h"

namespace sumac::bench {
namespace {

struct SolveOptions {
  std::vector<int> degrees{4};
  std::vector<std::string> geometries{"cartesian"};
  double dofs = 2e6;
  std::string mesh;
  int refinements = 0;
  MultigridOptions multigrid;
  bool discontinuous = false;
  bool json = false;
};

double solution(const sumac::Point<3>& x) {
  return field({x[0], x[1], x[2]}) + 1 / (1 + dot(x, x));
}

/// Minus the Laplacian of `solution`.
double source(const sumac::Point<3>& x) {
  const double r2 = dot(x, x);
  return 12 * field({x[0], x[1], x[2]}) + (6 - 2 * r2) / ((1 + r2) * (1 + r2) * (1 + r2));
}

void measure(const SolveOptions& options, const Mesh<3>& mesh, const std::string& geometry,
             int degree) {
  const FunctionSpace<3> space = options.discontinuous
                                     ? discontinuous_space(mesh, degree)
                                     : FunctionSpace<3>(mesh, degree, dirichlet_everywhere());
  // The penalty of `sip` is too small for skewed cells, which get the default one.
  const double penalty_factor = options.mesh.empty() && geometry == "cartesian" ? 1 : 2;
  Poisson poisson = with_degree(degree, [&](auto p) {
    return options.discontinuous ? SipPoissonOfDegree<decltype(p)::value>::make(
                                       space, source, solution, penalty_factor)
                                 : PoissonOfDegree<decltype(p)::value>::make(space, source);
  });
  const Operator<double>& A = poisson.A;
  Vector<double>& b = poisson.load;
  Vector<double> u(space.index_map());
  Vector<double> x(space.index_map());
  if (!options.discontinuous) {
    set_dirichlet_values(space, {}, solution, u);
    A.vmult_plain(x, u);
    b.add(-1, x);
  }
  const double apply_seconds = median_seconds([&] { A.vmult(x, b); });

  const Stopwatch setup;
  const Multigrid multigrid = poisson.make_multigrid(options.multigrid);
  const double setup_seconds = setup.seconds();

  CG<double> cg({/*relative_tolerance=*/1e-9});
  const TimedSolves solves = time_solves(cg, A, x, b, multigrid);
  const double solve_seconds = solves.median_seconds;
  u.add(1, x);

  print_row({{"problem", "solve"},
             {"degree", degree},
             {"geometry", geometry},
             {"n_dofs", space.n_dofs()},
             {"n_levels", multigrid.level_sizes().size()},
             {"iterations", solves.iterations},
             {"mdofs_per_second", 1e-6 * static_cast<double>(space.n_dofs()) / solve_seconds},
             {"solve_seconds", solve_seconds},
             {"setup_seconds", setup_seconds},
             {"apply_seconds", apply_seconds},
             {"solve_in_applies", solve_seconds / apply_seconds},
             {"l2_error", l2_error(space, u, solution)}},
            options.json);
}

void run(const SolveOptions& options) {
  if (options.mesh.empty()) {
    for (const int degree : options.degrees)
      for (const auto& geometry : options.geometries)
        measure(options,
                box_mesh(box_for(degree, options.dofs, options.discontinuous), geometry, degree),
                geometry, degree);
    return;
  }
  for (const int degree : options.degrees) {
    auto mesh = Mesh<3>::read(options.mesh);
    mesh.refine(options.refinements);
    measure(options, mesh, options.mesh, degree);
  }
}

}  // namespace

void add_solve_command(CLI::App& bench) {
  const auto options = std::make_shared<SolveOptions>();
  CLI::App& command = *bench.add_subcommand("solve", "Solve Poisson's equation by multigrid CG");
  add_box_options(command, options->degrees, options->geometries, options->dofs);
  add_mesh_options(command, options->mesh, options->refinements);
  command.add_option("--smoother-degree", options->multigrid.smoother_degree, "Of Chebyshev");
  command.add_option("--smoothing-range", options->multigrid.smoothing_range,
                     "The ratio of the eigenvalues that it damps");
  command.add_flag("--discontinuous", options->discontinuous, "Use the operator of `sip`");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([options] { run(*options); });
}

}  // namespace sumac::bench
