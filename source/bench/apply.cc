#include "apply.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "../base/paths.h"
#include "checksum_field.h"
#include "degrees.h"
#include "export.h"
#include "harness.h"
#include "problem.h"
#include "sumac/mesh/any_mesh.h"
#include "sumac/solvers/cg.h"

namespace sumac::bench {
namespace {

struct ApplyOptions {
  std::string name;
  Problem problem = Problem::bp3;
  std::vector<int> degrees{4};
  std::vector<std::string> geometries{"curved"};
  std::vector<std::string> kernels{"builtin"};
  double dofs = 2e6;
  std::string mesh;
  std::string simplices = "split";
  int refinements = 0;
  std::string export_path;
  bool coloring = false;
  bool no_cell_classes = false;
  bool cg = false;
  bool json = false;

  bool is_discontinuous() const { return problem == Problem::sip; }
};

/// Times CG by the difference of a longer and a shorter solve, which cancels one-time costs.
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
        throw InputError("The problem is too small for --cg; raise --dofs or --refinements. " +
                         result.message());
    });
  };
  return (seconds_for(more) - seconds_for(few)) / (more - few);
}

template <int dim>
nlohmann::ordered_json measure(const ApplyOptions& options, const Mesh<dim>& mesh,
                               const StretchedField<dim>& function, int degree, bool user_kernel) {
  MatrixFreeOptions set_up;
  set_up.use_coloring = options.coloring;
  set_up.classify_cells = !options.no_cell_classes;

  const Stopwatch setup;
  const FunctionSpace<dim> space = options.is_discontinuous() ? discontinuous_space(mesh, degree)
                                                              : FunctionSpace<dim>(mesh, degree);
  const Operator<double> A = with_degree(degree, [&](auto p) {
    return options.is_discontinuous()
               ? SipOperators<decltype(p)::value>::make(space, user_kernel, set_up)
               : Operators<decltype(p)::value>::make(space, options.problem, user_kernel, set_up);
  });
  Vector<double> src(space.index_map());
  Vector<double> dst(space.index_map());
  const double setup_seconds = setup.seconds();

  function.set(space, src);
  if (!options.export_path.empty())
    export_tetrahedra(*space.arrays(), src.copy_to_host(), options.export_path);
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

/// Prints a row for each kernel.
template <int dim>
void measure_kernels(const ApplyOptions& options, const Mesh<dim>& mesh,
                     const StretchedField<dim>& function, const std::string& geometry, int degree) {
  constexpr const char* cell_names[2][2] = {{"quadrilaterals", "triangles"},
                                            {"hexahedra", "tetrahedra"}};
  for (const auto& kernel : options.kernels) {
    nlohmann::ordered_json row{
        {"problem", options.name}, {"degree", degree}, {"geometry", geometry}, {"kernel", kernel}};
    if (!options.mesh.empty()) {
      row["cells"] = cell_names[dim - 2][mesh.has_simplices()];
      row["n_cells"] = mesh.n_cells();
    }
    const auto figures = measure(options, mesh, function, degree, kernel == "user");
    for (const auto& [key, value] : figures.items()) row[key] = value;
    print_row(row, options.json);
  }
}

/// Refuses what does not suit the file's mesh, before anything is timed.
void check_against_mesh(const ApplyOptions& options, int dim, bool has_simplices) {
  if (options.is_discontinuous() && !options.export_path.empty())
    throw InputError("--export writes tetrahedra for libCEED, which has no sip. Use bp1 or bp3.");
  if (options.is_discontinuous() && has_simplices)
    throw InputError(
        "--simplices keep: sip needs quadrilaterals or hexahedra. Use --simplices split.");
  for (const int degree : options.degrees)
    if (has_simplices && degree > max_simplex_degree)
      throw InputError(fmt::format(
          "--degree {}: Simplices go up to degree {}. Lower it, or use --simplices split.", degree,
          max_simplex_degree));
  for (const auto& kernel : options.kernels)
    if (dim == 2 && kernel == "user")
      throw InputError(fmt::format("--kernel user is built for 3D only, and {} is 2D. Use builtin.",
                                   options.mesh));

  if (options.export_path.empty()) return;
  if (dim != 3 || !has_simplices)
    throw InputError("--export needs a mesh of tetrahedra, and --simplices keep.");
  if (options.degrees.size() > 1 || mpi::size(MPI_COMM_WORLD) > 1)
    throw InputError("--export writes one problem whole. Give one degree, and run on one rank.");
  if (detail::resolved(options.export_path) == detail::resolved(options.mesh))
    throw InputError("--export would replace the mesh. Name another file.");
}

template <int dim>
void measure_on(const ApplyOptions& options, Mesh<dim> mesh) {
  check_against_mesh(options, dim, mesh.has_simplices());
  mesh.refine(options.refinements);
  const StretchedField<dim> function(mesh);
  for (const int degree : options.degrees)
    measure_kernels(options, mesh, function, options.mesh, degree);
}

void run_on_file(const ApplyOptions& options) {
  const auto simplices = options.simplices == "keep" ? Simplices::keep : Simplices::split;
  std::visit([&](const auto& mesh) { measure_on(options, mesh); },
             read_mesh(options.mesh, simplices));
}

void run_on_boxes(const ApplyOptions& options) {
  for (const int degree : options.degrees)
    for (const auto& geometry : options.geometries)
      measure_kernels(
          options,
          box_mesh(box_for(degree, options.dofs, options.is_discontinuous()), geometry, degree), {},
          geometry, degree);
}

void add_apply_command(CLI::App& bench, const std::string& name, Problem problem,
                       const std::string& description) {
  const auto options = std::make_shared<ApplyOptions>();
  options->name = name;
  options->problem = problem;
  CLI::App& command = *bench.add_subcommand(name, description);
  add_box_options(command, options->degrees, options->geometries, options->dofs);
  // Simplices have no rule whose points are their nodes.
  if (problem != Problem::bp5) {
    CLI::Option* mesh = add_mesh_options(command, options->mesh, options->refinements);
    mesh->check([](const std::string& path) { return path.empty() ? "must name a file" : ""; });
    command.add_option("--simplices", options->simplices, "What becomes of that mesh's simplices")
        ->check(CLI::IsMember({"keep", "split"}))
        ->needs(mesh);
    command.add_option("--export", options->export_path, "A file for sumac-peer-libceed --import")
        ->delimiter('\0')
        ->needs(mesh);
  }
  command.add_option("--kernel", options->kernels, "The stock form, or an FEEvaluation kernel")
      ->check(CLI::IsMember({"builtin", "user"}));
  command.add_flag("--coloring", options->coloring, "Make a GPU repeat its results bit for bit");
  command.add_flag("--no-cell-classes", options->no_cell_classes, "Treat all cells as curved");
  command.add_flag("--cg", options->cg, "Also time an iteration of Jacobi-CG");
  command.add_flag("--json", options->json, "Print one JSON object a line");
  command.callback(
      [options] { options->mesh.empty() ? run_on_boxes(*options) : run_on_file(*options); });
}

}  // namespace

void add_apply_commands(CLI::App& bench) {
  add_apply_command(bench, "bp1", Problem::bp1, "Apply the mass operator, degree + 2 Gauss points");
  add_apply_command(bench, "bp3", Problem::bp3, "Apply the Laplacian, degree + 2 Gauss points");
  add_apply_command(bench, "bp5", Problem::bp5, "Apply the Laplacian, on the Gauss-Lobatto nodes");
  add_apply_command(bench, "sip", Problem::sip,
                    "Apply the interior penalty Laplacian, degree + 1 Gauss points");
}

}  // namespace sumac::bench
