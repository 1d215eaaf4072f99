#include <fmt/format.h>

#include <numeric>

#include "commands.h"
#include "early_end.h"
#include "run/cycle.h"
#include "run/memory.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

void print_numbers(Console& console, const std::vector<Results>& cycles, int dim) {
  print_results(console, cycles.back());
  if (cycles.size() > 1) print_cycles(console, cycles, dim);
}

/// Replaces the results of the present cycle, if it has some.
template <int dim>
void solve_cycle(Cycle<dim>& cycle, bool is_last, Cycles& cycles) {
  if (std::exchange(cycles.is_solved, false)) cycles.results.pop_back();
  cycles.results.push_back(cycle.run(is_last));
  cycles.is_solved = true;
}

/// Solves on a mesh, unless a checkpoint has the solution already. Returns how to go on.
template <int dim>
Refinement solve_and_plan(const Session& session, Cycle<dim>& cycle, Cycles& cycles) {
  Console& console = session.console;
  const auto prepare_numbers = [&] {
    set_unprinted_results(console.capture([&] { print_numbers(console, cycles.results, dim); }));
  };
  const bool is_last = cycles.has_stopped || cycles.present == session.problem.adaptivity.cycles;
  if (session.checkpoints.is_resuming() && !session.problem.time) {
    cycle.load_solution();
    console.print(fmt::format("Resuming from the solution of cycle {}.", cycles.present));
  }
  // The last mesh is always solved on, since the problem may have changed after the checkpoint.
  const bool is_skipped = cycles.is_solved && !is_last;
  if (!is_skipped) solve_cycle(cycle, is_last, cycles);
  prepare_numbers();
  if (is_last) return {Refinement::stop};

  Refinement next = cycle.refinement(cycles.results.back());
  if (next.kind == Refinement::stop && is_skipped) {
    solve_cycle(cycle, false, cycles);
    prepare_numbers();
    next = cycle.refinement(cycles.results.back());
  }
  if (!next.note.empty()) console.print("Note: " + next.note);
  if (next.kind == Refinement::stop && cycle.records_more_if_last()) {
    cycles.has_stopped = session.problem.time.has_value();
    solve_cycle(cycle, true, cycles);
    prepare_numbers();
  }
  return next;
}

/// Does the present cycle, and saves what came of it. Returns how to go on.
template <int dim>
Refinement run_cycle(const Session& session, const Mesh<dim>& mesh, Cycles& cycles) {
  Console& console = session.console;
  Files& files = session.files;
  console.show_step("Numbering the DoFs", 0.2);
  Cycle<dim> cycle(session, mesh);
  if (cycles.present == 0) cycle.refuse_distant_points();
  Refinement next = solve_and_plan(session, cycle, cycles);
  const bool is_last = next.kind == Refinement::stop;
  // A run in time has saved its last step.
  if (!session.problem.time && (is_last || session.checkpoints.is_due(cycles.present + 1))) {
    cycle.save_solution(fmt::format("the solution of cycle {}", cycles.present));
    session.checkpoints.release_signals();
  }
  if (is_last) {
    for (const std::string& note : cycle.notes()) console.print("Note: " + note);
    print_numbers(console, cycles.results, dim);
    set_unprinted_results("");
  }
  files.add_report(json_report(cycles.results, dim));
  cycle.write_lines();
  // In the folder of unfinished results, a picture of an earlier cycle stands in for the series.
  if (files.wants_series() ? !is_last && !files.records_in_place() : files.wants_picture())
    cycle.write_picture();
  return next;
}

template <int dim>
void run_on(const Session& session, Mesh<dim> mesh, Cycles& cycles) {
  const Problem& problem = session.problem;
  const AdaptivityInput& adaptivity = problem.adaptivity;
  check_dimension(problem, dim);
  if (mesh.has_simplices()) check_simplices(problem);
  for (const std::string& note : mesh.notes()) session.console.print("Note: " + note);
  const int n_splits = problem.mesh.refinements + (adaptivity.is_uniform ? adaptivity.cycles : 0);
  MeshSize size{dim, std::ldexp(mesh.n_cells(), dim * n_splits), 1.0 * mesh.n_coarse_cells(),
                mesh.mapping_degree(), mesh.has_simplices()};
  require_memory(problem, size);
  if (problem.checkpoint.resume) {
    Mesh<dim> first_mesh = mesh;
    session.checkpoints.resume(mesh);
    size.n_cells = mesh.n_cells();
    require_memory(problem, size);
    // How far a point may lie outside depends on the cells, so the first mesh judges that.
    if (cycles.present > 0) {
      first_mesh.refine(problem.mesh.refinements);
      Cycle<dim>(session, first_mesh).refuse_distant_points();
    }
  } else {
    mesh.refine(problem.mesh.refinements);
  }

  while (true) {
    const Refinement next = run_cycle(session, mesh, cycles);
    if (next.kind == Refinement::stop) break;
    if (next.kind == Refinement::everywhere)
      mesh.refine();
    else
      mesh.adapt(next.marks);
    ++cycles.present;
    cycles.is_solved = false;
    size.n_cells = mesh.n_cells();
    require_memory(problem, size);
  }
  for (const std::string& path : session.files.publish()) session.console.print("Wrote " + path);
}

}  // namespace

void run_problem(const std::string& path, const std::vector<Override>& overrides) {
  MPI_Comm world = MPI_COMM_WORLD;
  std::vector<Section> sections = parse_ini(read_text(path, world), path);
  apply_overrides(overrides, sections);
  const Problem problem = read_problem(sections, path, {SUMAC_DEGREES}, mpi::size(world));
  Console console;
  Cycles cycles;
  Checkpoints checkpoints(problem, cycles, console);
  Files files(problem, world);
  if (const auto& cells = problem.mesh.cells)
    require_memory(
        problem, {problem.mesh.dim, std::accumulate(cells->values.begin(), cells->values.end(), 1.0,
                                                    std::multiplies<>())});

  const int n_columns = problem.eigen ? problem.eigen->n_columns : 1;
  const ProcessGrid grid(mpi::size(world) / n_columns, n_columns, world);
  console.show_step("Making the mesh", 0);
  std::visit(
      [&](const auto& mesh) {
        run_on({problem, grid, files, console, checkpoints}, mesh, cycles);
      },
      make_mesh(problem.mesh, grid.column_communicator()));
}

}  // namespace sumac::cli
