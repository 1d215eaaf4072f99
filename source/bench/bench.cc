#include "bench/bench.h"

#include <CLI/CLI.hpp>

#include "bench/degrees.h"
#include "bench/harness.h"
#include "bench/jacobian.h"
#include "bench/problem.h"
#include "bench/solve.h"
#include "bench/transpose.h"
#include "sumac/fields/interpolate.h"
#include "sumac/solvers/cg.h"

namespace sumac::bench {
namespace {

struct ApplyOptions {
  std::vector<int> degrees{4};
  std::vector<std::string> geometries{"curved"};
  std::vector<std::string> kernels{"builtin"};
  double dofs = 2e6;
  bool coloring = false;
  bool no_cell_classes = false;
  bool cg = false;
  bool json = false;
};

/// The difference between a longer and a shorter solve leaves out what a solve does only once.
double seconds_per_cg_iteration(const Operator<double>& A, const Vector<double>& b) {
  constexpr int few = 4;
  constexpr int more = 24;
  const Jacobi jacobi(A.diagonal());
  Vector<double> x(A.index_map());
  CG<double> cg;
  const auto seconds_for = [&](int n_iterations) {
    cg.rule.relative_tolerance = 0;
    cg.rule.max_iterations = n_iterations;
    return median_seconds([&] {
      x.fill(0);
      if (const auto result = cg.solve(A, x, b, jacobi); result.iterations != n_iterations)
        throw InputError("The problem is too small for --cg; raise --dofs. " + result.message());
    });
  };
  return (seconds_for(more) - seconds_for(few)) / (more - few);
}

nlohmann::ordered_json measure(const ApplyOptions& options, Problem problem, const Mesh<3>& mesh,
                               int degree, bool user_kernel) {
  MatrixFreeOptions set_up;
  set_up.use_coloring = options.coloring;
  set_up.classify_cells = !options.no_cell_classes;

  const Stopwatch setup;
  const FunctionSpace<3> space(mesh, degree);
  const Operator<double> A = with_degree(degree, [&](auto p) {
    return Operators<decltype(p)::value>::make(space, problem, user_kernel, set_up);
  });
  Vector<double> src(space.index_map());
  Vector<double> dst(space.index_map());
  const double setup_seconds = setup.seconds();

  interpolate(
      space,
      [](const sumac::Point<3>& x) {
        return field({x[0], x[1], x[2]});
      },
      src);
  const double seconds = median_seconds([&] { A.vmult(dst, src); });
  const auto n_dofs = static_cast<double>(space.n_dofs());
  nlohmann::ordered_json row{
      {"n_dofs", space.n_dofs()},
      {"gdofs_per_second", 1e-9 * n_dofs / seconds},
      {"apply_seconds", seconds},
      {"setup_seconds", setup_seconds},
      {"bytes_per_dof", mpi::sum(space.communicator(), static_cast<double>(A.bytes())) / n_dofs},
      {"checksum", src.dot(dst)}};
  if (options.cg) {
    const double iteration = seconds_per_cg_iteration(A, dst);
    row["cg_iteration_seconds"] = iteration;
    row["cg_iteration_in_applies"] = iteration / seconds;
  }
  return row;
}

void run(const ApplyOptions& options, const std::string& name, Problem problem) {
  for (const int degree : options.degrees)
    for (const auto& geometry : options.geometries) {
      const auto mesh = box_mesh(box_for(degree, options.dofs), geometry, degree);
      for (const auto& kernel : options.kernels) {
        nlohmann::ordered_json row{
            {"problem", name}, {"degree", degree}, {"geometry", geometry}, {"kernel", kernel}};
        const auto figures = measure(options, problem, mesh, degree, kernel == "user");
        for (const auto& [key, value] : figures.items()) row[key] = value;
        print_row(row, options.json);
      }
    }
}

void add_apply_command(CLI::App& bench, const std::string& name, Problem problem,
                       const std::string& description) {
  const auto options = std::make_shared<ApplyOptions>();
  CLI::App& command = *bench.add_subcommand(name, description);
  add_box_options(command, options->degrees, options->geometries, options->dofs);
  command.add_option("--kernel", options->kernels, "The stock form, or an FEEvaluation kernel")
      ->check(CLI::IsMember({"builtin", "user"}));
  command.add_flag("--coloring", options->coloring, "Make a GPU repeat its results bit for bit");
  command.add_flag("--no-cell-classes", options->no_cell_classes, "Treat all cells as curved");
  command.add_flag("--cg", options->cg, "Also time an iteration of Jacobi-CG");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback([=] { run(*options, name, problem); });
}

}  // namespace

void add_box_options(CLI::App& command, std::vector<int>& degrees,
                     std::vector<std::string>& geometries, double& dofs) {
  command.option_defaults()->always_capture_default()->delimiter(',');
  command.add_option("--degree", degrees, "One or more")
      ->check(CLI::IsMember(std::vector<int>{SUMAC_DEGREES}));
  command.add_option("--geometry", geometries, "One or more")
      ->check(CLI::IsMember({"cartesian", "deformed", "curved"}));
  command.add_option("--dofs", dofs, "The size to come near, from 1 to 2e9")
      ->check([](const std::string& text) {
        const double value = std::strtod(text.c_str(), nullptr);
        return value >= 1 && value <= 2e9 ? "" : "must be from 1 to 2e9";
      });
}

void add_commands(CLI::App& app) {
  CLI::App& bench = *app.add_subcommand("bench", "Measure speed")->require_subcommand(1);
  add_apply_command(bench, "bp1", Problem::bp1, "Apply the mass operator, degree + 2 Gauss points");
  add_apply_command(bench, "bp3", Problem::bp3, "Apply the Laplacian, degree + 2 Gauss points");
  add_apply_command(bench, "bp5", Problem::bp5, "Apply the Laplacian, on the Gauss-Lobatto nodes");
  add_jacobian_command(bench);
  add_solve_command(bench);
  add_transpose_command(bench);
}

}  // namespace sumac::bench
