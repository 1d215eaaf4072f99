#include <fmt/core.h>

#include <numeric>

#include "commands.h"
#include "early_end.h"
#include "run/files.h"
#include "run/flux_field.h"
#include "run/lines.h"
#include "run/measures.h"
#include "run/memory.h"
#include "run/probes.h"
#include "run/refinement.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/io/time_series.h"
#include "sumac/linalg/process_grid.h"

namespace sumac::cli {
namespace {

/// What stays the same from one mesh to the next.
struct Session {
  const Problem& problem;
  const ProcessGrid& grid;
  Files& files;
  Console& console;
};

/// The work on one mesh.
template <int dim>
class Cycle {
 public:
  /// Refuses all that can be refused before the solve.
  Cycle(const Session& session, const Mesh<dim>& mesh)
      : session_(session),
        problem_(session.problem),
        mesh_(mesh),
        layout_(problem_, mesh),
        probes_(layout_, mesh),
        lines_(sample_lines(layout_, mesh)),
        space_(mesh, problem_.degree, layout_.n_components, layout_.dirichlet),
        is_singular_(!problem_.time && !is_anchored(layout_, space_)) {
    if (is_singular_ && !problem_.eigen)
      problem_.equation_section.refuse(
          problem_.is_elasticity
              ? "There is no unique solution, as the body or a part of it can move rigidly. Hold "
                "it with a dirichlet boundary."
              : "There is no unique solution, as a constant can be added to u on the mesh or a "
                "part of it. Add a dirichlet or robin boundary, or a reaction.");
  }

  /// Writes no file but the history, and with `writes_series` the frames of a series.
  Results run(bool writes_series) {
    Results results;
    results.n_cells = mesh_.n_cells();
    results.n_dofs = space_.n_dofs();
    session_.console.print(fmt::format("{} cells in {}D, degree {}, {} DoFs.", results.n_cells, dim,
                                       problem_.degree, results.n_dofs));
    Solution solution = solve(results, writes_series ? session_.files.start_series() : "");

    measure_norms(problem_, space_, solution.u, solution.time, results);
    probes_.read(space_, solution.u, solution.time, results);
    solution_ = std::move(solution);
    return results;
  }

  const Probes<dim>& probes() const { return probes_; }

  void refuse_distant_points() const {
    probes_.refuse_distant();
    for (const SampledLine<dim>& line : lines_) line.refuse_outside();
  }

  void write_lines() const {
    for (const SampledLine<dim>& line : lines_) {
      line.write(session_.files.start_table(line.input().file), space_, solution_.u,
                 solution_.time);
      session_.files.add_table(line.input().file);
    }
  }

  Refinement refinement(const Results& results) const {
    return plan_refinement(problem_, space_, solution_, results);
  }

  void write_picture() {
    const std::string path = session_.files.start_picture();
    // The other columns of the grid must hear of a failure, too.
    mpi::fail_together(session_.grid.communicator(), [&] {
      if (session_.grid.column() != 0) return;
      session_.console.show_step("Writing the picture", 1);
      write_vtu(path, mesh_,
                problem_.eigen ? modes(solution_) : fields(solution_.time, solution_.u));
    });
    session_.files.add_picture();
  }

 private:
  /// Also measures the balance, which needs the equation but not the solver.
  Solution solve(Results& results, const std::string& series_path) {
    session_.console.show_step("Setting up the operator", 0.4);
    Equation equation(layout_, space_);
    Solution solution = run_solver(equation, results, series_path);
    equation.distribute_constraints(solution.u);
    if (!problem_.eigen) measure_balance(equation, solution, results);
    return solution;
  }

  Solution run_solver(Equation& equation, Results& results, const std::string& series_path) {
    Solver solver(equation, session_.console, results);
    if (problem_.eigen) return solver.eigenpairs(*problem_.eigen, session_.grid, is_singular_);
    if (!problem_.time) return solver.steady();
    std::optional<TimeSeries> series;
    if (!series_path.empty()) series.emplace(series_path, mesh_);
    std::optional<CsvFile> history;
    if (const auto& setting = problem_.output.history) {
      history = probes_.start_history(session_.files.start_table(*setting));
      session_.files.add_table(*setting);
    }
    const double end = problem_.time->end;
    const auto observe = [&](std::int64_t step, double time, const Vector<double>& u) {
      if (history) probes_.add_to_history(*history, space_, u, time);
      if (!series || (step % problem_.output.every != 0 && time != end)) return;
      series->write(time, mesh_, fields(time, u));
      session_.files.add_frame();
    };
    Solution solution = solver.in_time(*problem_.time, observe);
    if (history) history->close();
    return solution;
  }

  std::vector<OutputField> fields(double time, const Vector<double>& u) {
    const LogEvent event("output");
    if (!picture_fields_) picture_fields_.emplace(layout_, space_);
    return (*picture_fields_)(time, u);
  }

  std::vector<OutputField> modes(const Solution& solution) const {
    std::vector<OutputField> all;
    all.reserve(solution.modes.size());
    for (const Vector<double>& mode : solution.modes)
      all.emplace_back(fmt::format("mode_{}", all.size() + 1), space_, mode);
    return all;
  }

  const Session& session_;
  const Problem& problem_;
  Mesh<dim> mesh_;
  Layout layout_;
  Probes<dim> probes_;
  std::vector<SampledLine<dim>> lines_;
  FunctionSpace<dim> space_;
  bool is_singular_;
  std::optional<PictureFields<dim>> picture_fields_;
  Solution solution_;
};

void print_numbers(Console& console, const std::vector<Results>& cycles, int dim) {
  print_results(console, cycles.back());
  if (cycles.size() > 1) print_cycles(console, cycles, dim);
}

/// Solves on a mesh, and saves what came of it. Returns how to go on.
template <int dim>
Refinement run_cycle(const Session& session, const Mesh<dim>& mesh, std::vector<Results>& cycles) {
  Console& console = session.console;
  Files& files = session.files;
  const bool is_planned_last = static_cast<int>(cycles.size()) == session.problem.adaptivity.cycles;
  console.show_step("Numbering the DoFs", 0.2);
  Cycle<dim> cycle(session, mesh);
  if (cycles.empty()) cycle.refuse_distant_points();
  cycles.push_back(cycle.run(is_planned_last && files.wants_series()));
  set_unprinted_results(console.capture([&] { print_numbers(console, cycles, dim); }));

  Refinement next =
      is_planned_last ? Refinement{Refinement::stop} : cycle.refinement(cycles.back());
  if (!next.note.empty()) console.print("Note: " + next.note);
  const bool is_last = next.kind == Refinement::stop;
  // Only the last mesh gets a series, so one that proves to be the last is solved again.
  if (is_last && !is_planned_last && files.wants_series()) cycles.back() = cycle.run(true);
  if (is_last) {
    for (const std::string& note : cycle.probes().notes()) console.print("Note: " + note);
    print_numbers(console, cycles, dim);
    set_unprinted_results("");
  }
  files.add_report(json_report(cycles, dim));
  cycle.write_lines();
  if (files.wants_picture() && !(is_last && files.wants_series())) cycle.write_picture();
  return next;
}

template <int dim>
void run_on(const Session& session, Mesh<dim> mesh) {
  const Problem& problem = session.problem;
  const AdaptivityInput& adaptivity = problem.adaptivity;
  check_dimension(problem, dim);
  if (mesh.has_simplices()) check_simplices(problem);
  for (const std::string& note : mesh.notes()) session.console.print("Note: " + note);
  const int n_splits = problem.mesh.refinements + (adaptivity.is_uniform ? adaptivity.cycles : 0);
  MeshSize size{dim, std::ldexp(mesh.n_cells(), dim * n_splits), 1.0 * mesh.n_coarse_cells(),
                mesh.mapping_degree(), mesh.has_simplices()};
  require_memory(problem, size);
  mesh.refine(problem.mesh.refinements);

  std::vector<Results> cycles;
  while (true) {
    const Refinement next = run_cycle(session, mesh, cycles);
    if (next.kind == Refinement::stop) break;
    if (next.kind == Refinement::everywhere)
      mesh.refine();
    else
      mesh.adapt(next.marks);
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
  Files files(problem, world);
  if (const auto& cells = problem.mesh.cells)
    require_memory(
        problem, {problem.mesh.dim, std::accumulate(cells->values.begin(), cells->values.end(), 1.0,
                                                    std::multiplies<>())});

  const int n_columns = problem.eigen ? problem.eigen->n_columns : 1;
  const ProcessGrid grid(mpi::size(world) / n_columns, n_columns, world);
  Console console;
  console.show_step("Making the mesh", 0);
  std::visit(
      [&](const auto& mesh) {
        run_on({problem, grid, files, console}, mesh);
      },
      make_mesh(problem.mesh, grid.column_communicator()));
}

}  // namespace sumac::cli
